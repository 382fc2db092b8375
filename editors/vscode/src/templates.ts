/** Remembers the documents with blanks that the user has worked on, for when they are in the notes. */

import * as vscode from "vscode";
import { Blanks } from "./blanks";
import { setContext } from "./keys";
import { chosenNotes } from "./notes";

interface Place {
  uri: vscode.Uri;
  selection: vscode.Selection;
}

const REMEMBERED = 2;

function isAt(document: vscode.TextDocument | undefined, { uri }: Place): boolean {
  return document?.uri.toString() === uri.toString();
}

export class Templates {
  /** The latest first. Notes may have blanks too, so the one before counts as well. */
  private places: Place[] = [];

  constructor(private readonly blanks: Blanks) {}

  update(): void {
    const editor = vscode.window.activeTextEditor;
    if (editor === undefined) {
      return;
    }
    const { document, selection } = editor;
    const others = this.places.filter((place) => !isAt(document, place));
    const hasBlanks = this.blanks.last(document).length > 0 && !chosenNotes().includes(document.uri.fsPath);
    if (hasBlanks || others.length < this.places.length) {
      this.places = [{ uri: document.uri, selection }, ...others].slice(0, REMEMBERED);
    }
    setContext("canPut", others.length > 0);
  }

  /** The last template, while it is open. It may have been filled since. */
  latest(): vscode.TextDocument | undefined {
    const place = this.places.at(0);
    return place && vscode.workspace.textDocuments.find((document) => isAt(document, place));
  }

  /** Shows the last template beside the notes, which keep the focus. */
  async beside(notes: vscode.TextDocument): Promise<vscode.TextEditor> {
    const place = this.places.find((it) => !isAt(notes, it));
    if (place === undefined) {
      throw new Error("go to a blank first, then select its words in the notes");
    }
    const { uri, selection } = place;
    const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false, selection };
    const visible = vscode.window.visibleTextEditors.find(({ document }) => isAt(document, place));
    return visible ?? vscode.window.showTextDocument(uri, options);
  }
}
