/** The commands that change a document. */

import * as vscode from "vscode";
import { Blanks, select, toRange } from "./blanks";
import { plain } from "./plain";
import { Edit, fillRequest, Fills, fillsRequest, Left } from "./protocol";
import { Server } from "./server";

interface Choice extends vscode.QuickPickItem {
  run: () => Promise<void>;
}

const CHANGED = "the text changed, so nothing was filled";

/** Makes the edits as one undo step, or none of them if a blank is no longer where it was. */
async function apply(editor: vscode.TextEditor, version: number, edits: Edit[]): Promise<void> {
  const { document } = editor;
  const current =
    document.version === version && edits.every((edit) => document.getText(toRange(edit.range)) === edit.oldText);
  const write = (builder: vscode.TextEditorEdit): void => {
    for (const edit of edits) {
      builder.replace(toRange(edit.range), edit.newText);
    }
  };
  if (!current || !(await editor.edit(write))) {
    throw new Error(CHANGED);
  }
}

export class Filling {
  constructor(
    private readonly server: Server,
    private readonly blanks: Blanks,
  ) {}

  /** Takes the previewed fill and goes to the next blank. Without a preview, the user picks. */
  async accept(editor: vscode.TextEditor): Promise<void> {
    const found = await this.server.ask(fillsRequest, editor.document, editor.selection);
    if (found === null) {
      return;
    }
    const best = found.fills.at(0);
    await (best?.sure ? this.take(editor, found, best.edits) : this.choose(editor, found));
  }

  async pick(editor: vscode.TextEditor): Promise<void> {
    const found = await this.server.ask(fillsRequest, editor.document, editor.selection);
    if (found === null) {
      throw new Error("put the cursor on a blank, or select a few words to reword");
    }
    await this.choose(editor, found);
  }

  /** Gives a value that the user types to a blank, and to those that share its value. */
  async typeValue(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    await this.blanks.fetch(editor);
    const blank = this.blanks.selected(editor);
    if (blank === undefined) {
      throw new Error("put the cursor on a blank");
    }
    const version = document.version;
    const value = await vscode.window.showInputBox({ title: plain(`Value for ${blank.text}`) });
    if (!value) {
      return;
    }
    const edit = await this.server.rename(document, blank.range.start, value);
    if (edit === undefined || document.version !== version || !(await vscode.workspace.applyEdit(edit))) {
      throw new Error(CHANGED);
    }
    await this.blanks.jump(editor, "next");
  }

  /** Fills a range, the paragraph of an empty one, or the document, and says what is still needed. */
  async fill(editor: vscode.TextEditor, range?: vscode.Range): Promise<void> {
    const { version, edits, left, summary } = await this.server.ask(fillRequest, editor.document, range);
    await apply(editor, version, edits);
    if (left.length === 0) {
      vscode.window.setStatusBarMessage(plain(summary), 5000);
      return;
    }
    void vscode.window.showInformationMessage(plain(summary), "Show").then(async (show) => {
      if (show !== undefined) {
        await showLeft(editor, left);
      }
    });
  }

  private async take(editor: vscode.TextEditor, found: Fills, edits: Edit[]): Promise<void> {
    await apply(editor, found.version, edits);
    await this.blanks.jump(editor, "next");
  }

  private async choose(editor: vscode.TextEditor, found: Fills): Promise<void> {
    const choices = found.fills.flatMap(({ text, detail, edits }): Choice[] => {
      const offer = (some: Edit[], where: string): Choice => ({
        label: plain(text),
        description: plain(detail + where),
        run: () => this.take(editor, found, some),
      });
      const here = offer(edits.slice(0, 1), "");
      return edits.length > 1 ? [offer(edits, ` · in all ${String(edits.length)} places`), here] : [here];
    });
    if (this.blanks.selected(editor) !== undefined) {
      choices.push(
        { label: "$(edit) Type a value…", alwaysShow: true, run: () => this.typeValue(editor) },
        { label: "$(arrow-right) Skip this blank", run: () => this.blanks.jump(editor, "next") },
      );
    }
    const choice = await vscode.window.showQuickPick(choices, { title: plain(`Replace ${found.text}`) });
    await choice?.run();
  }
}

async function showLeft(editor: vscode.TextEditor, left: Left[]): Promise<void> {
  const items = left.map(({ text, reason, range }) => ({ label: plain(text), description: plain(reason), range }));
  const item = await vscode.window.showQuickPick(items, { title: "Still needed" });
  if (item !== undefined) {
    select(await vscode.window.showTextDocument(editor.document), toRange(item.range));
  }
}
