/** Makes a fill that is taken from the list of suggestions advance, as Tab does. */

import * as vscode from "vscode";
import { ProvideCompletionItemsSignature } from "vscode-languageclient/node";

export async function advanceAfterCompletion(
  document: vscode.TextDocument,
  cursor: vscode.Position,
  context: vscode.CompletionContext,
  token: vscode.CancellationToken,
  next: ProvideCompletionItemsSignature,
): Promise<vscode.CompletionList | vscode.CompletionItem[] | null | undefined> {
  const result = await next(document, cursor, context, token);
  for (const item of Array.isArray(result) ? result : (result?.items ?? [])) {
    item.command = { title: "Go to the next blank", command: "lacuna.nextBlank" };
  }
  return result;
}
