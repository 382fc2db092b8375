/** Fills a copy of a Word document, and shows the report. */

import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, sep } from "node:path";
import * as vscode from "vscode";
import * as cli from "./cli";
import { chosenNotes, ensureNotes } from "./notes";
import { plain } from "./plain";
import { settings } from "./settings";
import { isUnsavedNotes } from "./unsaved";

const WORD = /\.do[ct]x$/i;

function ask(question: string, ...answers: string[]): Thenable<string | undefined> {
  return vscode.window.showWarningMessage(plain(question), { modal: true }, ...answers);
}

/** The file that was clicked, or that of the active tab, or one that the user names. */
async function wordFile(clicked: unknown): Promise<string | undefined> {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab?.input as { uri?: unknown } | undefined;
  const known = [clicked, tab?.uri].filter((it) => it instanceof vscode.Uri).find(({ path }) => WORD.test(path));
  const dialog = { title: "The Word document to fill", filters: { Word: ["docx", "dotx"] } };
  const file = (known ?? (await vscode.window.showOpenDialog(dialog))?.at(0))?.fsPath;
  if (file !== undefined && !WORD.test(file)) {
    throw new Error(`${basename(file)} is not a .docx or .dotx file`);
  }
  return file;
}

async function outputFor(file: string): Promise<string | undefined> {
  const numbered = (number: number): string =>
    file.replace(WORD, number === 1 ? "-filled.docx" : `-filled-${String(number)}.docx`);
  let free = 1;
  while (existsSync(numbered(free))) {
    free += 1;
  }
  const answer = free === 1 ? "Replace" : await ask(`${basename(numbered(1))} exists.`, "Keep Both", "Replace");
  return answer && numbered(answer === "Replace" ? 1 : free);
}

/** The command line reads the disk. */
async function saveNotes(): Promise<boolean> {
  const isChosen = ({ fileName }: vscode.TextDocument): boolean =>
    chosenNotes().some((path) => fileName === path || fileName.startsWith(path + sep));
  const unsaved = vscode.workspace.textDocuments.filter(isUnsavedNotes).filter(isChosen);
  const names = unsaved.map(({ fileName }) => basename(fileName)).join(", ");
  if (unsaved.length > 0 && (await ask(`The notes have unsaved changes: ${names}`, "Save and Fill")) === undefined) {
    return false;
  }
  return (await Promise.all(unsaved.map((document) => document.save()))).every(Boolean);
}

/** The command line would download unasked. */
async function mayRun(program: string): Promise<boolean> {
  const download = settings().get<string>("download");
  const missing = download === "always" ? undefined : await cli.missing(program);
  if (missing !== undefined && download === "never") {
    throw new Error(missing);
  }
  const question = "To fill blanks, Lacuna may have to download its model once. Your text stays on this machine.";
  return missing === undefined || (await ask(question, "Download")) !== undefined;
}

function showReport(title: string, html: string): void {
  const options = { enableScripts: false, enableFindWidget: true, localResourceRoots: [] };
  vscode.window.createWebviewPanel("lacuna.report", title, vscode.ViewColumn.Active, options).webview.html = html;
}

export async function fillWord(program: string, clicked: unknown, tracked: boolean): Promise<void> {
  const file = await wordFile(clicked);
  if (file === undefined || !(await ensureNotes()) || !(await saveNotes())) {
    return;
  }
  const scratch = await mkdtemp(join(tmpdir(), "lacuna-"));
  const report = join(scratch, "report.html");
  const title = plain(`Lacuna: filling ${basename(file)}`);
  const progress = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  try {
    await vscode.window.withProgress(progress, async (_, token) => {
      const output = (await mayRun(program)) && !token.isCancellationRequested ? await outputFor(file) : undefined;
      const filled = output && (await cli.fill(program, { file, output, report, tracked }, token));
      if (output && filled) {
        showReport(`Report: ${basename(output)}`, await readFile(report, "utf8"));
        const counts = `${String(filled.blanks - filled.left)} of ${String(filled.blanks)}`;
        void vscode.window.showInformationMessage(plain(`Lacuna wrote ${basename(output)}: filled ${counts}.`));
      }
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
