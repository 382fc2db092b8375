/** The commands that change a document. */

import * as vscode from "vscode";
import { Blanks, select, toRange } from "./blanks";
import { apply, applyAll } from "./edits";
import { choose, nameOf } from "./picker";
import { plain } from "./plain";
import { fillRequest, Fills, fillsRequest, putRequest } from "./protocol";
import { Server } from "./server";

export class Filling {
  constructor(
    private readonly server: Server,
    private readonly blanks: Blanks,
  ) {}

  /** Takes the previewed fill at each cursor and goes to the next blank. Without a preview, the user picks. */
  async accept(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    await this.blanks.fetch(editor);
    // Selected words would be reworded, which is no job for Tab.
    const cursors = editor.selections.filter((it) => it.isEmpty || this.blanks.holding(document, it));
    const answers = await Promise.all(cursors.map((it) => this.server.ask(fillsRequest, document, it)));
    const found = answers.filter((it) => it !== null);
    const sure = found.flatMap(({ version, fills }) => (fills.at(0)?.sure ? [{ version, edits: fills[0].edits }] : []));
    if (sure.length > 0) {
      await applyAll(editor, sure);
      await this.blanks.jump(editor, "next");
    } else if (found.length > 0) {
      await this.offer(editor, found[0], true);
    }
  }

  async pick(editor: vscode.TextEditor): Promise<void> {
    const { document, selection } = editor;
    const blanks = await this.blanks.fetch(editor);
    const found = await this.server.ask(fillsRequest, document, selection);
    if (found === null) {
      throw new Error("put the cursor on a blank, or select a few words to reword");
    }
    const isBlank = selection.isEmpty || blanks.some(({ range }) => range.isEqual(toRange(found.range)));
    if (!isBlank && found.fills.length === 0) {
      throw new Error(`no other words were found for “${found.text}”`);
    }
    await this.offer(editor, found, isBlank);
  }

  /** Gives a value that the user types to a blank, and to those that share its value. */
  async typeValue(editor: vscode.TextEditor): Promise<void> {
    await this.blanks.fetch(editor);
    const blank = this.blanks.holding(editor.document, editor.selection);
    if (blank === undefined) {
      throw new Error("put the cursor on a blank");
    }
    await this.type(editor, { ...blank, version: editor.document.version }, "", true);
  }

  /** Puts words of the notes in the blank at or after the cursor, and goes to the next blank. */
  async put(editor: vscode.TextEditor, value: string, { uri, range }: vscode.Location): Promise<void> {
    const [start, end] = [range.start, range.end].map(({ line, character }) => ({ line, character }));
    const source = { uri: uri.toString(), range: { start, end } };
    const { version, edits } = await this.server.ask(putRequest, editor.document, editor.selection, { value, source });
    const filled = edits.at(0);
    if (filled !== undefined) {
      select(editor, toRange(filled.range));
      await apply(editor, version, edits);
      await this.blanks.jump(editor, "next");
    }
  }

  /** Fills ranges, the paragraphs of empty ones, or the document, and says what is still needed. */
  async fill(editor: vscode.TextEditor, ranges: readonly (vscode.Range | undefined)[] = [undefined]): Promise<void> {
    const outcomes = await Promise.all(ranges.map((range) => this.server.ask(fillRequest, editor.document, range)));
    await applyAll(editor, outcomes);
    const summary = plain([...new Set(outcomes.map((outcome) => outcome.summary))].join(" "));
    if (outcomes.every(({ left }) => left.length === 0)) {
      vscode.window.setStatusBarMessage(summary, 5000);
      return;
    }
    void vscode.window.showInformationMessage(summary, "Show").then(async (show) => {
      if (show !== undefined) {
        await vscode.commands.executeCommand("lacuna.showBlanks");
      }
    });
  }

  private async offer(editor: vscode.TextEditor, found: Fills, isBlank: boolean): Promise<void> {
    const choice = await choose(found, isBlank);
    if (choice?.kind === "type") {
      await this.type(editor, { ...found, range: toRange(found.range) }, choice.value, choice.everywhere);
      return;
    } else if (choice?.kind === "fill") {
      await apply(editor, found.version, choice.edits);
    }
    if (choice !== undefined && isBlank) {
      await this.blanks.jump(editor, "next");
    }
  }

  /** Asks for the value, unless it has been typed already. */
  private async type(
    editor: vscode.TextEditor,
    { range, text, version }: { range: vscode.Range; text: string; version: number },
    typed: string,
    everywhere: boolean,
  ): Promise<void> {
    const value = typed || (await vscode.window.showInputBox({ title: plain(`Value for ${nameOf(text)}`) }));
    if (value?.trim()) {
      const { edits } = await this.server.ask(putRequest, editor.document, range, { value });
      await apply(editor, version, everywhere ? edits : edits.slice(0, 1));
      await this.blanks.jump(editor, "next");
    }
  }
}
