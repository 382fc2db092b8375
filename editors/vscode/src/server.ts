/** Runs the language server, and passes on what it says. */

import { homedir } from "node:os";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { advanceAfterCompletion } from "./completion";
import { adaptGhostText } from "./ghost";
import { plain } from "./plain";
import { notesNotification, RangeParams, refreshNotification, Status, statusNotification } from "./protocol";
import { documentSelector, serverPath, serverSettings, trustedFolder } from "./settings";
import { Unsaved } from "./unsaved";

const STOPPED = "the server is not running; run “Lacuna: Restart the Server”";

/** Asks the server for the `lacuna/` notifications. */
const extensions: lsp.StaticFeature = {
  fillClientCapabilities(capabilities: lsp.ClientCapabilities): void {
    capabilities.experimental = { lacuna: true };
  },
  initialize: (): void => undefined,
  clear: (): void => undefined,
  getState: (): lsp.FeatureState => ({ kind: "static" }),
};

/** How often, and after how many milliseconds, a request is repeated that overtook its document. */
const RETRIES = 25;
const PAUSE = 200;

const middleware: lsp.Middleware = {
  workspace: {
    configuration: (params): lsp.LSPAny[] => params.items.map(serverSettings),
    // `configure` does this. The client's own message fails aloud when the change restarts the server.
    didChangeConfiguration: (): Promise<void> => Promise.resolve(),
  },
  provideCompletionItem: advanceAfterCompletion,
  provideInlineCompletionItems: adaptGhostText,
  // The editor has a better picker than the buttons that the server would ask for.
  executeCommand: (command, args, next): vscode.ProviderResult<unknown> =>
    command === "lacuna.pick" ? vscode.commands.executeCommand("lacuna.pickFill") : next(command, args),
};

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("Lacuna", { log: true });
  status: Status = { state: "idle" };
  private client: lsp.LanguageClient | undefined;
  private restarting: Promise<void> = Promise.resolve();
  private readonly unsaved = new Unsaved(async (uri, text) => {
    if (this.client?.isRunning()) {
      await this.client.sendNotification(notesNotification, { uri, text });
    }
  });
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
      await this.unsaved.send();
    }
  }

  /** Tries again after the user declined the download, or after a failure. */
  async loadModel(): Promise<void> {
    await (this.client?.isRunning() ? vscode.commands.executeCommand("lacuna.load") : this.restart());
  }

  async ask<P extends RangeParams, R>(
    request: lsp.RequestType<P, R, void>,
    document: vscode.TextDocument,
    range?: vscode.Range,
    more?: Omit<P, keyof RangeParams>,
  ): Promise<R> {
    for (let attempt = 0; ; attempt++) {
      const client = await this.running();
      // Notes that were edited a moment ago must count.
      await this.unsaved.send();
      try {
        return await client.sendRequest(request.method, {
          textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
          range: range && client.code2ProtocolConverter.asRange(range),
          ...more,
        });
      } catch (error) {
        // A new server hears of the open documents one by one, and a restart cuts a request off.
        const isEarly =
          String(error).includes("is not open for editing") && vscode.languages.match(documentSelector(), document) > 0;
        if (attempt === RETRIES || !(isEarly || client !== this.client)) {
          throw error;
        }
        await setTimeout(PAUSE);
      }
    }
  }

  dispose(): void {
    this.unsaved.dispose();
    this.log.dispose();
  }

  private async running(): Promise<lsp.LanguageClient> {
    await this.restarting;
    if (this.client?.state === lsp.State.Starting) {
      await this.client.start();
    }
    if (!this.client?.isRunning()) {
      throw new Error(this.status.message ?? STOPPED);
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
    // After a crash the client starts another server, which knows nothing of what this one was told.
    client.onDidChangeState(({ newState }) => {
      if (client === this.client && newState !== lsp.State.Starting) {
        this.unsaved.forget();
        this.setStatus(newState === lsp.State.Running ? { state: "idle" } : { state: "stopped", message: STOPPED });
      }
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
