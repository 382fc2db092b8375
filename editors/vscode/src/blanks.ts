/** Keeps track of the blanks on screen: highlights them, and moves between them. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { blanksRequest } from "./protocol";
import { Server } from "./server";

export interface Blank {
  range: vscode.Range;
  text: string;
  previewed: boolean;
}

export function toRange({ start, end }: lsp.Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export class Blanks implements vscode.Disposable {
  private readonly known = new WeakMap<vscode.TextDocument, { version: number; blanks: Blank[] }>();
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("lacuna.blankBackground"),
    borderRadius: "3px",
    overviewRulerColor: new vscode.ThemeColor("editorInfo.foreground"),
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {}

  /** The blanks as last heard of, which may be an edit behind. */
  last(document: vscode.TextDocument): Blank[] {
    return this.known.get(document)?.blanks ?? [];
  }

  /** The blank that holds the selection, if the text has not changed since it was found. */
  selected(editor: vscode.TextEditor): Blank | undefined {
    const known = this.known.get(editor.document);
    const current = known?.version === editor.document.version && editor.selections.length === 1;
    return current ? known.blanks.find((blank) => blank.range.contains(editor.selection)) : undefined;
  }

  async fetch(editor: vscode.TextEditor): Promise<Blank[]> {
    const { document } = editor;
    const visible = editor.visibleRanges.reduce((all, range) => all.union(range), editor.selection);
    const found = this.server.serves(document) ? await this.server.ask(blanksRequest, document, visible) : null;
    if (found !== null && found.version !== document.version) {
      return this.last(document);
    }
    const blanks = (found?.blanks ?? []).map(({ range, text, preview }) => ({
      range: toRange(range),
      text,
      previewed: preview !== undefined,
    }));
    this.known.set(document, { version: document.version, blanks });
    editor.setDecorations(
      this.highlight,
      blanks.map((blank) => blank.range),
    );
    this.changed.fire();
    return blanks;
  }

  refresh(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      // The status item says why, when there is no server to ask.
      this.fetch(editor).catch(() => undefined);
    }
    this.changed.fire();
  }

  /** Selects the next or previous blank, around the ends of the document. */
  async jump(editor: vscode.TextEditor, direction: "next" | "previous"): Promise<void> {
    const blanks = await this.fetch(editor);
    const { start, end } = editor.selection;
    const target =
      direction === "next"
        ? (blanks.find((blank) => blank.range.start.isAfterOrEqual(end)) ?? blanks.at(0))
        : (blanks.findLast((blank) => blank.range.end.isBeforeOrEqual(start)) ?? blanks.at(-1));
    if (target === undefined) {
      vscode.window.setStatusBarMessage("No blanks left", 3000);
    } else {
      select(editor, target.range);
    }
  }

  dispose(): void {
    this.highlight.dispose();
    this.changed.dispose();
  }
}

/** With the cursor at the start, so that the preview after the blank stays clear of it. */
export function select(editor: vscode.TextEditor, range: vscode.Range): void {
  editor.selection = new vscode.Selection(range.end, range.start);
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
