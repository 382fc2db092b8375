/** Wires the server, the highlights and the commands into VS Code. */

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { Blanks } from "./blanks";
import { Filling } from "./filling";
import { Leftover, removeBlank } from "./ghost";
import { Keys } from "./keys";
import { plain } from "./plain";
import { Server } from "./server";
import { pickNotes } from "./settings";
import { showStatus } from "./status";

type EditorCommand = (editor: vscode.TextEditor, argument: unknown) => Promise<void>;

let running: Server | undefined;

function editorCommand(name: string, server: Server, run: EditorCommand): vscode.Disposable {
  return vscode.commands.registerCommand(`lacuna.${name}`, async (argument: unknown) => {
    const editor = vscode.window.activeTextEditor;
    try {
      if (editor === undefined || !server.serves(editor.document)) {
        throw new Error("this is not an editable document in one of the languages of the setting lacuna.languages");
      }
      await run(editor, argument);
    } catch (error) {
      if (!(error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled)) {
        void vscode.window.showWarningMessage(
          plain(`Lacuna: ${error instanceof Error ? error.message : String(error)}`),
        );
      }
    }
  });
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server(context));
  const blanks = new Blanks(server);
  const filling = new Filling(server, blanks);
  const keys = new Keys(blanks);
  const status = vscode.window.createStatusBarItem("lacuna.status", vscode.StatusBarAlignment.Right, 200);

  const editorCommands: Record<string, EditorCommand> = {
    nextBlank: (editor) => keys.inTurn(() => blanks.jump(editor, "next")),
    previousBlank: (editor) => keys.inTurn(() => blanks.jump(editor, "previous")),
    accept: (editor) => keys.inTurn(() => filling.accept(editor)),
    pickFill: (editor) => filling.pick(editor),
    typeValue: (editor) => filling.typeValue(editor),
    fillSelection: (editor) => filling.fill(editor, editor.selection),
    fillDocument: (editor) => filling.fill(editor),
    removeBlank: async (editor, leftover) => {
      if (await removeBlank(editor, leftover as Leftover)) {
        await blanks.jump(editor, "next");
      }
    },
  };
  const refresh = (): void => {
    blanks.refresh();
  };
  const showState = (): void => {
    const document = vscode.window.activeTextEditor?.document;
    keys.update();
    if (document !== undefined && server.serves(document)) {
      showStatus(status, server.status, blanks.last(document).length);
    } else {
      status.hide();
    }
  };

  context.subscriptions.push(
    server.log,
    blanks,
    status,
    ...Object.entries(editorCommands).map(([name, run]) => editorCommand(name, server, run)),
    vscode.commands.registerCommand("lacuna.pickNotes", pickNotes),
    vscode.commands.registerCommand("lacuna.loadModel", () => server.loadModel()),
    vscode.commands.registerCommand("lacuna.restart", () => server.restart()),
    vscode.commands.registerCommand("lacuna.showLogs", () => {
      server.log.show();
    }),
    server.onDidChange(refresh),
    vscode.window.onDidChangeVisibleTextEditors(refresh),
    blanks.onDidChange(showState),
    vscode.window.onDidChangeActiveTextEditor(showState),
    vscode.window.onDidChangeTextEditorSelection(showState),
    vscode.workspace.onDidChangeTextDocument((event) => {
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
