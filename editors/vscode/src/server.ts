/** Runs the language server, and passes on what it says. */

import { homedir } from "node:os";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { adaptGhostText } from "./ghost";
import { plain } from "./plain";
import { RangeParams, refreshNotification, Status, statusNotification } from "./protocol";
import { documentSelector, serverPath, serverSettings, trustedFolder } from "./settings";

/** Asks the server for the `lacuna/` notifications. */
const extensions: lsp.StaticFeature = {
  fillClientCapabilities(capabilities: lsp.ClientCapabilities): void {
    capabilities.experimental = { lacuna: true };
  },
  initialize: (): void => undefined,
  clear: (): void => undefined,
  getState: (): lsp.FeatureState => ({ kind: "static" }),
};

const middleware: lsp.Middleware = {
  workspace: { configuration: (params): lsp.LSPAny[] => params.items.map(serverSettings) },
  provideInlineCompletionItems: adaptGhostText,
  // The editor has a better picker than the buttons that the server would ask for.
  executeCommand: (command, args, next): vscode.ProviderResult<unknown> =>
    command === "lacuna.pick" ? vscode.commands.executeCommand("lacuna.pickFill") : next(command, args),
};

export class Server {
  readonly log = vscode.window.createOutputChannel("Lacuna", { log: true });
  status: Status = { state: "idle" };
  private client: lsp.LanguageClient | undefined;
  private restarting: Promise<void> = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the status, the blanks or their previews may have changed. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly context: vscode.ExtensionContext) {}

  /** Starts the server, after stopping the one that runs. */
  restart(): Promise<void> {
    this.restarting = this.restarting.then(() => this.stop()).then(() => this.start());
    return this.restarting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop cleanly: ${String(error)}`);
    });
  }

  async configure(): Promise<void> {
    if (this.client?.isRunning()) {
      await this.client.sendNotification(lsp.DidChangeConfigurationNotification.type, {
        settings: { lacuna: serverSettings() },
      });
    }
  }

  /** Tries again after the user declined the download, or after a failure. */
  async loadModel(): Promise<void> {
    await (this.client?.isRunning() ? vscode.commands.executeCommand("lacuna.load") : this.restart());
  }

  serves(document: vscode.TextDocument): boolean {
    return vscode.languages.match(documentSelector(), document) > 0;
  }

  async ask<R>(
    request: lsp.RequestType<RangeParams, R, void>,
    document: vscode.TextDocument,
    range?: vscode.Range,
  ): Promise<R> {
    const client = await this.running();
    return client.sendRequest(request, {
      textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
      range: range && client.code2ProtocolConverter.asRange(range),
    });
  }

  /** Asks this server alone: for `[Company]`, Markdown's own rename would answer too. */
  async rename(
    document: vscode.TextDocument,
    at: vscode.Position,
    newName: string,
  ): Promise<vscode.WorkspaceEdit | undefined> {
    const client = await this.running();
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, at);
    return client.protocol2CodeConverter.asWorkspaceEdit(
      await client.sendRequest(lsp.RenameRequest.type, { ...params, newName }),
    );
  }

  private async running(): Promise<lsp.LanguageClient> {
    await this.restarting;
    if (!this.client?.isRunning()) {
      throw new Error(this.status.message ?? "the server is not running; run “Lacuna: Restart the Server”");
    }
    return this.client;
  }

  private async start(): Promise<void> {
    const command = serverPath(this.context);
    const client = new lsp.LanguageClient(
      "lacuna",
      "Lacuna",
      { command, args: ["lsp"], options: { cwd: trustedFolder() ?? homedir() } },
      {
        documentSelector: documentSelector(),
        outputChannel: this.log,
        initializationOptions: serverSettings,
        middleware,
      },
    );
    client.registerFeature(extensions);
    client.onNotification(statusNotification, (status) => {
      this.setStatus(status);
    });
    client.onNotification(refreshNotification, () => {
      this.changed.fire();
    });
    client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      const show = type === lsp.MessageType.Info ? "showInformationMessage" : "showWarningMessage";
      void vscode.window[show](plain(message));
    });
    this.client = client;
    this.setStatus({ state: "idle" });
    try {
      await client.start();
    } catch (error) {
      const message = `cannot start ${command}; check the setting lacuna.server.path (${String(error)})`;
      this.setStatus({ state: "unavailable", message });
    }
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.changed.fire();
  }
}
