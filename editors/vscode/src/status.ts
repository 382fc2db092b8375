/** The status bar item: blanks left, model and device. */

import * as vscode from "vscode";
import { plain } from "./plain";
import { Status } from "./protocol";

function describe({ state, model, device }: Status): string {
  switch (state) {
    case "ready":
      return plain(` · ${model ?? ""} · ${device ?? ""}`);
    case "loading":
    case "downloading":
      return ` · $(sync~spin) ${state}`;
    case "asking":
    case "unavailable":
      return " · $(warning) no model";
    case "stopped":
      return " · $(warning) server stopped";
    case "idle":
      return "";
  }
}

export function showStatus(item: vscode.StatusBarItem, status: Status, blanks: number): void {
  const broken = status.state === "unavailable" || status.state === "stopped";
  item.name = "Lacuna";
  item.text = `${String(blanks)} ${blanks === 1 ? "blank" : "blanks"}${describe(status)}`;
  item.tooltip = broken ? `Lacuna: ${status.message ?? ""}` : "Lacuna: go to the next blank";
  item.command = broken ? "lacuna.loadModel" : "lacuna.nextBlank";
  if (blanks > 0 || broken) {
    item.show();
  } else {
    item.hide();
  }
}
