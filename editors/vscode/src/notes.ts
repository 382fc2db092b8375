/** The notes that the user has chosen, and the commands that choose them. */

import * as vscode from "vscode";
import { plain } from "./plain";
import { locate, settings, trustedFolder } from "./settings";

function named(): string[] {
  return settings().get<string[]>("notes", []);
}

/** As absolute paths. Those of `lacuna.toml` are the server's business. */
export function chosenNotes(): string[] {
  return named().map(locate);
}

async function setNotes(paths: string[]): Promise<void> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await settings().update("notes", paths, trustedFolder() === undefined ? Global : Workspace);
  const names = paths.map((path) => vscode.workspace.asRelativePath(locate(path)));
  const message = paths.length > 0 ? `notes from ${names.join(", ")}` : "only the notes in lacuna.toml";
  void vscode.window.showInformationMessage(plain(`Lacuna is using ${message}`));
}

/** Adds to the notes. Only on macOS can one dialog take both files and folders. */
export async function pickNotes(kind: "files" | "folder"): Promise<boolean> {
  const files = await vscode.window.showOpenDialog({
    canSelectMany: true,
    canSelectFiles: kind === "files",
    canSelectFolders: kind === "folder",
    title: kind === "files" ? "Files to copy facts from" : "A folder to copy facts from",
    openLabel: "Use as Notes",
  });
  if (files === undefined) {
    return false;
  }
  const inWorkspace = trustedFolder() !== undefined && vscode.workspace.workspaceFolders?.length === 1;
  const added = files.filter((file) => !chosenNotes().includes(locate(file.fsPath)));
  await setNotes([...named(), ...added.map((it) => (inWorkspace ? vscode.workspace.asRelativePath(it) : it.fsPath))]);
  return true;
}

export async function removeNotes(): Promise<void> {
  const items = named().map((path) => ({ label: plain(vscode.workspace.asRelativePath(locate(path))), path }));
  if (items.length === 0) {
    throw new Error("no notes are chosen, besides any in lacuna.toml");
  }
  const all = { label: "$(clear-all) All of them", path: undefined };
  const choice = await vscode.window.showQuickPick([...items, all], { title: "Notes to stop using" });
  if (choice !== undefined) {
    await setNotes(choice === all ? [] : named().filter((path) => path !== choice.path));
  }
}

/** Asks for notes if none are chosen. False if the user backs out. */
export async function ensureNotes(): Promise<boolean> {
  if (named().length > 0) {
    return true;
  }
  const ways = [
    { label: "Choose notes files…", run: (): Promise<boolean> => pickNotes("files") },
    { label: "Choose a notes folder…", run: (): Promise<boolean> => pickNotes("folder") },
    { label: "Use only lacuna.toml and the document", run: (): Promise<boolean> => Promise.resolve(true) },
  ];
  const way = await vscode.window.showQuickPick(ways, { title: "Where are the facts?" });
  return way !== undefined && way.run();
}
