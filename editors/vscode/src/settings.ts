/** Reads the extension's settings. */

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as vscode from "vscode";

const SERVER_SETTINGS: readonly string[] = [
  "severity",
  "suggestions",
  "effort",
  "minConfidence",
  "threshold",
  "context",
  "inlayHints",
  "ghostText",
  "prefetch",
  "notes",
  "model",
  "device",
  "threads",
  "download",
  "runtime",
];

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("lacuna");
}

/** Only what the user has set: the defaults would hide the values in `lacuna.toml`. */
export function serverSettings(): Record<string, unknown> {
  const all = settings();
  const chosen = SERVER_SETTINGS.filter((name) => {
    const value = all.inspect(name);
    return (value?.workspaceValue ?? value?.globalValue) !== undefined;
  });
  return Object.fromEntries(chosen.map((name) => [name, all.get(name)]));
}

function expandHome(path: string): string {
  return path.replace(/^~(?=[/\\])/, homedir());
}

/** A path of the settings, as the server reads it. */
export function locate(path: string): string {
  return resolve(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir(), expandHome(path));
}

/** The server to run. VS Code withholds an untrusted workspace's choice: see package.json. */
export function serverPath(context: vscode.ExtensionContext): string {
  const chosen = expandHome(settings().get<string>("server.path", ""));
  if (chosen === "") {
    const bundled = context.asAbsolutePath(join("server", process.platform === "win32" ? "lacuna.exe" : "lacuna"));
    return existsSync(bundled) ? bundled : "lacuna";
  }
  return /[/\\]/.test(chosen) ? resolve(trustedFolder() ?? homedir(), chosen) : chosen;
}

/** Where relative paths may start. Never an untrusted folder, which could plant a program there. */
export function trustedFolder(): string | undefined {
  return vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
}

/** Documents that can be edited: not the read-only views of source control. */
export function documentSelector(): { scheme: string; language: string }[] {
  const languages = settings().get<string[]>("languages", []);
  return ["file", "untitled", "vscode-notebook-cell"].flatMap((scheme) =>
    languages.map((language) => ({ scheme, language })),
  );
}

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector(), document) > 0;
}
