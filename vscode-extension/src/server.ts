// The language server's process, started when the first PIR document needs it.
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { DidChangeWatchedFilesNotification, FileChangeType, LanguageClient, State } from "vscode-languageclient/node";
import { ifOpen, isJsonFile, isModel, PASS_SCHEME } from "./documents";
import { pythonChoices } from "./interpreter";
import { withdrawPythonFailure } from "./messages";
import { ModelFiles } from "./modelFiles";
import { attachModel } from "./models";
import { findPython, ISOLATED } from "./python";

const WATCHING_MS = 1000;

// In a pass's diff, hints would hide what changed.
const QUIET_DIFFS: Middleware = {
  provideInlayHints: (document, range, token, next) =>
    document.uri.scheme === PASS_SCHEME ? [] : next(document, range, token),
};

export class Server {
  private starting?: Promise<LanguageClient>;
  private files?: ModelFiles; // while it runs
  private readonly attached = new Set<string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri | void>();
  /** The server has started, stopped or checked this file. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.OutputChannel,
  ) {
    const timer = setInterval(() => this.files?.syncAll(), WATCHING_MS);
    context.subscriptions.push({ dispose: () => clearInterval(timer) });
  }

  /** A client whose server has the document. A failure to start is remembered until a restart. */
  async clientFor(document: vscode.TextDocument): Promise<LanguageClient> {
    const client = await (this.starting ??= this.start());
    if (client.isRunning()) this.attach(client, document);
    return client;
  }

  /** As `clientFor`, but a JSON file needs no document. Call `release` when done with it. */
  async clientAt(uri: vscode.Uri): Promise<LanguageClient> {
    if (!isJsonFile(uri)) return this.clientFor(await vscode.workspace.openTextDocument(uri));
    const client = await (this.starting ??= this.start());
    const document = ifOpen(uri);
    if (document && client.isRunning()) this.attach(client, document);
    if (!(document && this.attached.has(uri.toString()))) this.files?.sync(uri);
    return client;
  }

  release(uri: vscode.Uri): void {
    this.files?.release(uri);
  }

  async restart(): Promise<void> {
    this.starting = this.stop().then(() => this.start());
    this.changed.fire();
    await this.starting;
  }

  /** The server has the workspace watched, but a configuration may lie outside it. */
  async noteSaved({ uri }: vscode.TextDocument): Promise<void> {
    if (!/\/(pirls|pyproject)\.toml$/.test(uri.path) || vscode.workspace.getWorkspaceFolder(uri)) return;
    const client = await this.starting?.catch(() => undefined);
    if (!client?.isRunning()) return;
    const changes = [{ uri: uri.toString(), type: FileChangeType.Changed }];
    await client.sendNotification(DidChangeWatchedFilesNotification.type, { changes });
  }

  get isWanted(): boolean {
    return this.starting !== undefined;
  }

  async stop(): Promise<void> {
    await this.starting?.then((client) => client.dispose()).catch((error) => this.log.appendLine(String(error)));
  }

  private async start(): Promise<LanguageClient> {
    const command = await findPython(pythonChoices(this.log));
    withdrawPythonFailure();
    this.log.appendLine(`Starting the server with ${command}`);
    const args = [...ISOLATED, "-X", "utf8", this.context.asAbsolutePath("server/launch.py")];
    const client = new LanguageClient(
      "pirls",
      "PIR",
      { command, args, options: { cwd: this.context.extensionPath } },
      {
        documentSelector: [{ language: "pir" }],
        initializationOptions: { passDiff: true },
        middleware: {
          ...QUIET_DIFFS,
          didOpen: (document, next) => (this.files?.forget(document.uri), next(document)),
          didClose: (document, next) => (this.files?.forget(document.uri), next(document)),
          didChange: async (event, next) => (this.files?.restore(event.document) ? undefined : next(event)),
          handleDiagnostics: (uri, findings, next) => {
            next(uri, uri.scheme === PASS_SCHEME ? [] : findings); // a diff would repeat its log's
            this.changed.fire(uri);
          },
        },
        outputChannel: this.log,
      },
    );
    // Also after a crash: the client then starts a new process and forgets what was attached.
    client.onDidChangeState(({ newState }) => {
      this.files = newState === State.Running ? new ModelFiles(client, (uri) => this.changed.fire(uri)) : undefined;
      if (newState === State.Stopped) this.changed.fire();
      if (newState !== State.Running) return;
      this.attached.clear();
      void client.start().then(() => {
        vscode.workspace.textDocuments.forEach((each) => this.attach(client, each));
        this.changed.fire();
      });
    });
    await client.start();
    return client;
  }

  private attach(client: LanguageClient, document: vscode.TextDocument): void {
    const key = document.uri.toString();
    if (!this.attached.has(key)) {
      if (!isModel(document)) return;
      this.attached.add(key);
      attachModel(client, document.uri);
    }
    if (isJsonFile(document.uri) && !document.isClosed) this.files?.sync(document.uri, document);
  }
}
