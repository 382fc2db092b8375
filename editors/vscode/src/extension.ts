/** Wires the server, the highlights and the commands into VS Code. */

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { Blanks } from "./blanks";
import { Filling } from "./filling";
import { Leftover, noteUndo, removeBlank } from "./ghost";
import { Keys } from "./keys";
import { pickNotes, removeNotes } from "./notes";
import { plain } from "./plain";
import { Review, Row, showBlank, showSource } from "./review";
import { Server } from "./server";
import { isServed, serverPath } from "./settings";
import { showStatus } from "./status";
import { Templates } from "./templates";
import { fillWord } from "./word";

type Command = (argument: unknown) => unknown;

let running: Server | undefined;

function register([name, run]: [string, Command]): vscode.Disposable {
  return vscode.commands.registerCommand(`lacuna.${name}`, async (argument: unknown) => {
    try {
      await run(argument);
    } catch (error) {
      if (!(error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled)) {
        void vscode.window.showWarningMessage(
          plain(`Lacuna: ${error instanceof Error ? error.message : String(error)}`),
        );
      }
    }
  });
}

function inEditor(run: (editor: vscode.TextEditor, argument: unknown) => Promise<void>): Command {
  return (argument) => {
    const editor = vscode.window.activeTextEditor;
    if (editor === undefined || !isServed(editor.document)) {
      throw new Error("this is not an editable document in one of the languages of the setting lacuna.languages");
    }
    return run(editor, argument);
  };
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server(context));
  const blanks = new Blanks(server);
  const filling = new Filling(server, blanks);
  const keys = new Keys(blanks);
  const templates = new Templates(blanks);
  const review = new Review(server, templates);
  const status = vscode.window.createStatusBarItem("lacuna.status", vscode.StatusBarAlignment.Right, 200);

  const commands: Record<string, Command> = {
    nextBlank: inEditor((editor) => keys.inTurn(() => blanks.jump(editor, "next"))),
    previousBlank: inEditor((editor) => keys.inTurn(() => blanks.jump(editor, "previous"))),
    accept: inEditor((editor) => keys.inTurn(() => filling.accept(editor))),
    pickFill: inEditor((editor) => filling.pick(editor)),
    typeValue: inEditor((editor) => filling.typeValue(editor)),
    fillSelection: inEditor((editor) => filling.fill(editor, editor.selections)),
    fillDocument: inEditor((editor) => filling.fill(editor)),
    removeBlank: inEditor(async (editor, leftover) => {
      if (await removeBlank(editor, leftover as Leftover)) {
        await blanks.jump(editor, "next");
      }
    }),
    put: async () => {
      const notes = vscode.window.activeTextEditor;
      if (notes === undefined || notes.selection.isEmpty) {
        throw new Error("select the words in the notes that should fill the blank");
      }
      const { document, selection } = notes;
      const source = new vscode.Location(document.uri, selection);
      await filling.put(await templates.beside(document), document.getText(selection), source);
    },
    fillWord: (file) => fillWord(serverPath(context), file, false),
    fillWordTracked: (file) => fillWord(serverPath(context), file, true),
    showBlanks: () => vscode.commands.executeCommand("lacuna.blanks.focus"),
    showBlank: (row) => showBlank(row as Row),
    showSource: (row) => showSource(row as Row),
    pickNotes: () => pickNotes("files"),
    pickNotesFolder: () => pickNotes("folder"),
    removeNotes,
    loadModel: () => server.loadModel(),
    restart: () => server.restart(),
    showLogs: () => {
      server.log.show();
    },
  };
  const showState = (): void => {
    const document = vscode.window.activeTextEditor?.document;
    keys.update();
    templates.update();
    review.follow();
    if (document !== undefined && isServed(document)) {
      showStatus(status, server.status, blanks.last(document).length);
    } else {
      status.hide();
    }
  };

  context.subscriptions.push(
    server,
    blanks,
    review,
    status,
    ...Object.entries(commands).map(register),
    server.onDidChange(() => {
      blanks.refresh();
      review.refresh();
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => {
      blanks.refresh();
    }),
    blanks.onDidChange(showState),
    vscode.window.onDidChangeActiveTextEditor(showState),
    vscode.window.onDidChangeTextEditorSelection(showState),
    vscode.workspace.onDidCloseTextDocument(showState),
    vscode.workspace.onDidChangeTextDocument((event) => {
      noteUndo(event);
      keys.suggestIfNarrowing(event);
    }),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("lacuna.server") || event.affectsConfiguration("lacuna.languages")) {
        await server.restart();
      } else if (event.affectsConfiguration("lacuna")) {
        await server.configure();
      }
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
