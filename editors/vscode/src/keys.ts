/** Decides when the extension's keys apply, and when typing opens the list of fills. */

import * as vscode from "vscode";
import { Blank, Blanks } from "./blanks";

function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `lacuna.${name}`, value);
}

export class Keys {
  private queue: Promise<void> = Promise.resolve();
  private queued = 0;

  constructor(private readonly blanks: Blanks) {}

  update(): void {
    const editor = vscode.window.activeTextEditor;
    const blank = editor && this.blanks.selected(editor);
    const whole = editor !== undefined && blank?.range.isEqual(editor.selection) === true;
    setContext("hasBlanks", editor !== undefined && this.blanks.last(editor.document).length > 0);
    setContext("onBlank", blank !== undefined);
    setContext("canAccept", whole || blank?.previewed === true || this.queued > 0);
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
      blank.range.start.isEqual(range.start) || (blank.range.end.isEqual(range.start) && blank.text.endsWith("_"));
    if (typed && startsWord && this.blanks.last(document).some(touches)) {
      void vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    }
  }
}
