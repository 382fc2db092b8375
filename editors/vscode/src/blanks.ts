/** Keeps track of the blanks on screen: highlights them, and moves between them. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { blanksRequest } from "./protocol";
import { Server } from "./server";
import { isServed } from "./settings";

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
  /** The room after `Date:` or in an empty cell has no text to colour. */
  private readonly room = vscode.window.createTextEditorDecorationType({
    after: { contentText: "\u00a0\u00a0", backgroundColor: new vscode.ThemeColor("lacuna.blankBackground") },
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

  isCurrent(document: vscode.TextDocument): boolean {
    return this.known.get(document)?.version === document.version;
  }

  /** The blank that holds a selection, if the text has not changed since it was found. */
  holding(document: vscode.TextDocument, selection: vscode.Range): Blank | undefined {
    return this.isCurrent(document) ? this.last(document).find(({ range }) => range.contains(selection)) : undefined;
  }

  async fetch(editor: vscode.TextEditor): Promise<Blank[]> {
    const { document } = editor;
    const visible = editor.visibleRanges.reduce((all, range) => all.union(range), editor.selection);
    const found = isServed(document) ? await this.server.ask(blanksRequest, document, visible) : null;
    if (found !== null && found.version !== document.version) {
      return this.last(document);
    }
    const blanks = (found?.blanks ?? []).map(({ range, text, preview }) => ({
      range: toRange(range),
      text,
      previewed: preview !== undefined,
    }));
    this.known.set(document, { version: document.version, blanks });
    const ranges = blanks.map((blank) => blank.range);
    editor.setDecorations(
      this.highlight,
      ranges.filter((range) => !range.isEmpty),
    );
    editor.setDecorations(
      this.room,
      ranges.filter((range) => range.isEmpty),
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
    // An empty blank at the cursor is both before and after it.
    const others = blanks.filter((blank) => !blank.range.isEqual(editor.selection));
    const target =
      direction === "next"
        ? (others.find((blank) => blank.range.start.isAfterOrEqual(end)) ?? blanks.at(0))
        : (others.findLast((blank) => blank.range.end.isBeforeOrEqual(start)) ?? blanks.at(-1));
    if (target === undefined) {
      vscode.window.setStatusBarMessage("No blanks left", 3000);
    } else {
      select(editor, target.range);
    }
  }

  dispose(): void {
    this.highlight.dispose();
    this.room.dispose();
    this.changed.dispose();
  }
}

/** With the cursor at the start, so that the preview after the blank stays clear of it. */
export function select(editor: vscode.TextEditor, range: vscode.Range): void {
  editor.selection = new vscode.Selection(range.end, range.start);
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
