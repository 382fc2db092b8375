/** Decides when the extension's keys apply, and when typing opens the list of fills. */

import * as vscode from "vscode";
import { Blank, Blanks } from "./blanks";
import { deselect } from "./edits";
import { isServed } from "./settings";

export function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `lacuna.${name}`, value);
}

/** At the edge of a blank with no preview, Tab may indent. Anywhere else in one it would do damage. */
function takesTab({ range, previewed }: Blank, selection: vscode.Selection): boolean {
  const atEdge = selection.isEmpty && (selection.start.isEqual(range.start) || selection.start.isEqual(range.end));
  return previewed || range.isEmpty || !atEdge;
}

export class Keys {
  private queue: Promise<void> = Promise.resolve();
  private queued = 0;
  /** Set while a whole blank is selected. */
  private held: { editor: vscode.TextEditor; version: number } | undefined;

  constructor(private readonly blanks: Blanks) {}

  update(): void {
    const editor = vscode.window.activeTextEditor;
    const onBlanks = (editor?.selections ?? []).flatMap((selection) => {
      const blank = editor && this.blanks.holding(editor.document, selection);
      return blank ? [{ blank, selection }] : [];
    });
    setContext("served", editor !== undefined && isServed(editor.document));
    setContext("hasBlanks", editor !== undefined && this.blanks.last(editor.document).length > 0);
    setContext("onBlank", onBlanks.length > 0);
    setContext("canAccept", this.queued > 0 || onBlanks.some(({ blank, selection }) => takesTab(blank, selection)));
    if (editor !== undefined) {
      this.releaseFill(editor);
    }
  }

  /** A quick fix or a rename leaves the fill of a selected blank selected, for the next key to destroy. */
  private releaseFill(editor: vscode.TextEditor): void {
    const { document, selection } = editor;
    if (selection.isEmpty) {
      this.held = undefined;
    } else if (this.blanks.isCurrent(document)) {
      const whole = this.blanks.holding(document, selection)?.range.isEqual(selection) === true;
      if (!whole && this.held?.editor === editor && this.held.version !== document.version) {
        deselect(editor);
      }
      this.held = whole ? { editor, version: document.version } : undefined;
    }
  }

  /** Runs quick key presses one after another, and keeps Tab from typing over a blank meanwhile. */
  async inTurn(action: () => Promise<void>): Promise<void> {
    this.queued += 1;
    this.update();
    const turn = this.queue.then(action);
    this.queue = turn.catch(() => undefined);
    try {
      await turn;
    } finally {
      this.queued -= 1;
      this.update();
    }
  }

  /**
   * Suggestions are off by default in Markdown, and turning them on would bring a popup with
   * every word. So open the list only for a letter typed against a blank.
   */
  suggestIfNarrowing({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const change = contentChanges.at(0);
    if (change === undefined || reason !== undefined || document !== vscode.window.activeTextEditor?.document) {
      return;
    }
    const { text, range } = change;
    const typed = contentChanges.length === 1 && range.isEmpty && /^\p{L}$/u.test(text);
    const startsWord = !/[\p{L}\p{N}]$/u.test(
      document.getText(new vscode.Range(range.start.with({ character: 0 }), range.start)),
    );
    const touches = (blank: Blank): boolean =>
      (blank.range.start.isEqual(range.start) && !blank.range.isEmpty) ||
      (blank.range.end.isEqual(range.start) && blank.text.endsWith("_"));
    if (typed && startsWord && this.blanks.last(document).some(touches)) {
      void vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    }
  }
}
