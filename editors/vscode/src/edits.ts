/** Makes the server's edits. */

import * as vscode from "vscode";
import { toRange } from "./blanks";
import { Edit } from "./protocol";

/** Puts each cursor at the end of its selection. */
export function deselect(editor: vscode.TextEditor): void {
  editor.selections = editor.selections.map(({ end }) => new vscode.Selection(end, end));
}

/**
 * Makes the edits as one undo step, or none of them if a blank is no longer where it was. No fill
 * stays selected, where the next key would replace it.
 */
export async function apply(editor: vscode.TextEditor, version: number, edits: Edit[]): Promise<void> {
  const { document } = editor;
  const current =
    document.version === version && edits.every((edit) => document.getText(toRange(edit.range)) === edit.oldText);
  const write = (builder: vscode.TextEditorEdit): void => {
    for (const edit of edits) {
      builder.replace(toRange(edit.range), edit.newText);
    }
  };
  if (!current || !(await editor.edit(write))) {
    throw new Error("the text changed, so nothing was filled");
  }
  if (edits.length > 0) {
    deselect(editor);
  }
}

/** As `apply`, for the answers to one request for each cursor. The first edit of a blank counts. */
export async function applyAll(
  editor: vscode.TextEditor,
  answers: { version: number; edits: Edit[] }[],
): Promise<void> {
  const version = Math.min(...answers.map((answer) => answer.version));
  const start = ({ range }: Edit): string => JSON.stringify([range.start.line, range.start.character]);
  const merged = answers.reduce((all: Edit[], { edits }) => {
    const taken = new Set(all.map(start));
    return [...all, ...edits.filter((edit) => !taken.has(start(edit)))];
  }, []);
  await apply(editor, version, merged);
}
