/** Makes the server's inline completions ones that VS Code can draw. */

import * as vscode from "vscode";
import { Middleware } from "vscode-languageclient/node";
import { settings } from "./settings";

type AskServer = Parameters<NonNullable<Middleware["provideInlineCompletionItems"]>>[4];

const undone = new WeakSet<vscode.TextDocument>();

/** Ghost text straight after an undo shows the fill again, as if only the blank had come back. */
export function noteUndo({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
  if (reason === vscode.TextDocumentChangeReason.Undo) {
    undone.add(document);
  } else if (contentChanges.length > 0) {
    undone.delete(document);
  }
}

/**
 * VS Code draws ghost text only for an insertion, and a fill replaces its blank. So each item
 * inserts the fill at the cursor, and `removeBlank` then deletes what is left around it.
 */
export async function adaptGhostText(
  document: vscode.TextDocument,
  cursor: vscode.Position,
  context: vscode.InlineCompletionContext,
  token: vscode.CancellationToken,
  next: AskServer,
): Promise<vscode.InlineCompletionItem[]> {
  const asked = context.triggerKind === vscode.InlineCompletionTriggerKind.Invoke;
  // With several cursors, VS Code would repeat the insertion at the others, whatever stands there.
  if (vscode.window.activeTextEditor?.selections.length !== 1 || (undone.has(document) && !asked)) {
    return [];
  }
  const result = await next(document, cursor, context, token);
  const items = Array.isArray(result) ? result : (result?.items ?? []);
  const hints = vscode.workspace.getConfiguration("editor", document).get<string>("inlayHints.enabled") === "on";
  const hinted = hints && settings().get<boolean>("inlayHints") === true;
  return items.flatMap(({ insertText, range }) => {
    if (typeof insertText !== "string" || range === undefined) {
      return [];
    }
    const before = document.getText(new vscode.Range(range.start, cursor));
    const after = document.getText(new vscode.Range(cursor, range.end));
    const typed = insertText.startsWith(before) ? before : "";
    // With nothing typed, the inlay hint already shows the same words.
    if (typed === "" && hinted && !asked) {
      return [];
    }
    const leftover: Leftover = { start: range.start, before: before.slice(typed.length), fill: insertText, after };
    const command: vscode.Command = { title: "Remove the blank", command: "lacuna.removeBlank", arguments: [leftover] };
    return [
      new vscode.InlineCompletionItem(
        insertText,
        new vscode.Range(cursor.translate(0, -typed.length), cursor),
        command,
      ),
    ];
  });
}

/** What stands at `start` just after ghost text was accepted: the fill, inside its blank. */
export interface Leftover {
  start: vscode.Position;
  before: string;
  fill: string;
  after: string;
}

export async function removeBlank(
  editor: vscode.TextEditor,
  { start, before, fill, after }: Leftover,
): Promise<boolean> {
  const expected = before + fill + after;
  const range = new vscode.Range(start, start.translate(0, expected.length));
  return (
    editor.document.getText(range) === expected &&
    editor.edit(
      (edit) => {
        edit.replace(range, fill);
      },
      { undoStopBefore: false, undoStopAfter: true },
    )
  );
}
