/** The Blanks view: each blank and fresh fill of the last template, with its value, source and state. */

import { basename } from "node:path";
import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { select, toRange } from "./blanks";
import { plain } from "./plain";
import { Reviewed, reviewRequest } from "./protocol";
import { Server } from "./server";
import { Templates } from "./templates";

/** A review runs the model on every blank, so it waits for a pause in the typing. */
const PAUSE_MS = 400;

const ICONS: Record<Reviewed["state"], vscode.ThemeIcon> = {
  filled: new vscode.ThemeIcon("pass-filled", new vscode.ThemeColor("testing.iconPassed")),
  ready: new vscode.ThemeIcon("pass", new vscode.ThemeColor("testing.iconPassed")),
  offered: new vscode.ThemeIcon("question", new vscode.ThemeColor("list.warningForeground")),
  left: new vscode.ThemeIcon("circle-large-outline"),
};

export interface Row extends Reviewed {
  uri: vscode.Uri;
}

function tally(items: Reviewed[]): string {
  const counts = Object.keys(ICONS).map((state) => ({ state, count: items.filter((it) => it.state === state).length }));
  const some = counts.filter(({ count }) => count > 0);
  return some.map(({ state, count }) => `${String(count)} ${state}`).join(", ") || "no blanks";
}

export async function showBlank({ uri, range, state }: Row): Promise<void> {
  const visible = vscode.window.visibleTextEditors.find((it) => it.document.uri.toString() === uri.toString());
  const editor = await vscode.window.showTextDocument(uri, { viewColumn: visible?.viewColumn });
  // Tab would replace a selected fill.
  select(editor, toRange(state === "filled" ? { start: range.start, end: range.start } : range));
}

export async function showSource({ locations }: Row): Promise<void> {
  const [{ uri, range }] = locations;
  const options: vscode.TextDocumentShowOptions = { selection: toRange(range), viewColumn: vscode.ViewColumn.Beside };
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), options);
}

export class Review implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("lacuna.blanks", { treeDataProvider: this });
  private rows: Row[] = [];
  private followed: vscode.TextDocument | undefined;
  private timer: NodeJS.Timeout | undefined;
  private turn = 0;

  constructor(
    private readonly server: Server,
    private readonly templates: Templates,
  ) {
    this.view.onDidChangeVisibility(() => {
      this.refresh();
    });
  }

  getChildren(parent?: Row): Row[] {
    return parent === undefined ? this.rows : [];
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { state, value, source, origin, reason } = row;
    const name = row.text || `Line ${String(row.range.start.line + 1)}`;
    const label = value === null ? name : `${name} → ${value}`;
    const description = [state, source ?? origin, reason].filter((it) => it !== null).join(" · ");
    const item = new vscode.TreeItem(plain(label));
    item.description = plain(description);
    item.tooltip = plain(`${label}\n${description}`);
    item.iconPath = ICONS[state];
    item.contextValue = row.locations.length > 0 ? "sourced" : undefined;
    item.command = { title: "Go to the blank", command: "lacuna.showBlank", arguments: [row] };
    return item;
  }

  /** Refreshes if the user has gone to another template. */
  follow(): void {
    if (this.followed !== this.templates.latest()) {
      this.refresh();
    }
  }

  refresh(): void {
    this.followed = this.templates.latest();
    clearTimeout(this.timer);
    this.timer = this.view.visible ? setTimeout(() => void this.load(), PAUSE_MS) : undefined;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.view.dispose();
    this.changed.dispose();
  }

  private async load(): Promise<void> {
    const [turn, document] = [++this.turn, this.templates.latest()];
    let rows: Row[] = [];
    let message = "Open a document that has blanks.";
    try {
      const { state, message: why } = this.server.status;
      // A review that found no model would ask again to download it.
      if (state !== "ready" && state !== "idle") {
        message = why ?? "Waiting for the model…";
      } else if (document !== undefined) {
        const { items } = await this.server.ask(reviewRequest, document);
        rows = items.map((item) => ({ ...item, uri: document.uri }));
        message = `${basename(document.uri.path)}: ${tally(items)}`;
      }
    } catch (error) {
      // The edit that outdated the request brings another refresh.
      if (error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified) {
        return;
      }
      message = error instanceof Error ? error.message : String(error);
    }
    if (turn === this.turn) {
      this.rows = rows;
      this.view.message = plain(message);
      this.changed.fire(undefined);
    }
  }
}
