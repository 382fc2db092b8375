/** The list in which the user chooses a fill, or types one. */

import * as vscode from "vscode";
import { plain } from "./plain";
import { Edit, Fills } from "./protocol";

export type Choice =
  { kind: "fill"; edits: Edit[] } | { kind: "type"; value: string; everywhere: boolean } | { kind: "skip" };

interface Row extends vscode.QuickPickItem {
  choice: Choice | "only here";
}

/** A blank may have no text. */
export function nameOf(text: string): string {
  return text === "" ? "the blank" : text;
}

function fillRows({ fills }: Fills, everywhere: boolean): Row[] {
  const known = fills.some((fill) => fill.sure);
  return fills
    .filter((fill) => !known || fill.origin !== "guess")
    .map(({ text, detail, edits }) => ({
      label: plain(text),
      description: plain(detail),
      choice: { kind: "fill", edits: everywhere ? edits : edits.slice(0, 1) },
    }));
}

function typingRow(value: string, everywhere: boolean): Row {
  const label = value === "" ? "Type a value…" : `Use “${plain(value)}”`;
  return { label: `$(edit) ${label}`, alwaysShow: true, choice: { kind: "type", value, everywhere } };
}

/** Words that are only reworded have no value to type, and no next blank. */
export function choose(found: Fills, isBlank: boolean): Promise<Choice | undefined> {
  const picker = vscode.window.createQuickPick<Row>();
  const places = found.fills.at(0)?.edits.length ?? 1;
  let everywhere = true;
  const draw = (): void => {
    const typed = picker.value.trim();
    const rows = fillRows(found, everywhere);
    const shared = everywhere && places > 1;
    if (isBlank) {
      rows.push(typingRow(typed, everywhere));
    }
    // What is typed is a value, and Enter must not take it for one of these.
    if (isBlank && typed === "") {
      rows.push(...(shared ? [{ label: "$(target) Only in this place…", choice: "only here" } as const] : []));
      rows.push({ label: "$(arrow-right) Skip this blank", choice: { kind: "skip" } });
    }
    picker.title = plain(`Replace ${nameOf(found.text)}${shared ? ` in all ${String(places)} places` : ""}`);
    picker.items = rows;
  };
  picker.placeholder = isBlank ? "Choose a fill, or type a value" : undefined;
  return new Promise((resolve) => {
    picker.onDidChangeValue(draw);
    picker.onDidAccept(() => {
      const choice = picker.selectedItems.at(0)?.choice;
      if (choice === "only here") {
        everywhere = false;
        draw();
      } else if (choice !== undefined) {
        // The rows may be a keystroke behind the box.
        resolve(choice.kind === "type" ? { ...choice, value: picker.value.trim() } : choice);
        picker.hide();
      }
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    draw();
    picker.show();
  });
}
