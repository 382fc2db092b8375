/** Tells the server the unsaved text of notes that it does not have as documents, such as YAML. */

import { basename } from "node:path";
import * as vscode from "vscode";
import { chosenNotes } from "./notes";
import { isServed } from "./settings";

const PAUSE_MS = 300;
/** What `lacuna.toml` or a folder may bring in. A file of any other name counts once it is chosen. */
const NOTES = /\.(ya?ml|toml|json|txt|md|markdown|mdx|rst|adoc|asciidoc|tex|html?|org|typ)$/i;

export function isUnsavedNotes({ uri, isDirty }: vscode.TextDocument): boolean {
  const byName = NOTES.test(uri.path) && basename(uri.path) !== "lacuna.toml";
  return isDirty && uri.scheme === "file" && (byName || chosenNotes().includes(uri.fsPath));
}

export class Unsaved implements vscode.Disposable {
  /** The version that the server has of each file. */
  private sent = new Map<string, number>();
  private timer: NodeJS.Timeout | undefined;
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(this.sendSoon.bind(this)),
    vscode.workspace.onDidSaveTextDocument(this.sendSoon.bind(this)),
    vscode.workspace.onDidCloseTextDocument(this.sendSoon.bind(this)),
  );

  constructor(private readonly notify: (uri: string, text: string | null) => Promise<void>) {}

  /** Sends what has changed since the last time. */
  async send(): Promise<void> {
    const before = this.sent;
    const documents = vscode.workspace.textDocuments.filter((it) => isUnsavedNotes(it) && !isServed(it));
    this.sent = new Map(documents.map((it) => [it.uri.toString(), it.version]));
    const changed = documents.filter((it) => before.get(it.uri.toString()) !== it.version);
    const gone = [...before.keys()].filter((uri) => !this.sent.has(uri));
    await Promise.all([
      ...changed.map((it) => this.notify(it.uri.toString(), it.getText())),
      ...gone.map((uri) => this.notify(uri, null)),
    ]);
  }

  /** For a new server. */
  forget(): void {
    this.sent.clear();
    this.sendSoon();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  private sendSoon(): void {
    clearTimeout(this.timer);
    // A server that has just died is told again when it is back.
    this.timer = setTimeout(() => void this.send().catch(() => undefined), PAUSE_MS);
  }
}
