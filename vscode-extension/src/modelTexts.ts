// The file system of texts opened from models. Saving one keeps a draft: only Export writes a model.
import { createHash } from "node:crypto";
import { unwatchFile, watchFile } from "node:fs";
import * as vscode from "vscode";
import { convert } from "./conversion";
import { exists, ifOpen, nameOf, onDisk, originOf, TEXT_SCHEME } from "./documents";
import { markDrafts } from "./draftMark";
import { baseOf, digestOf, draftOf, keepDraftsIn, noteBase, noteChange } from "./drafts";
import { messageOf, showWarning } from "./messages";
import { offerToWriteFile, textOf } from "./openAsText";
import { movePreviews } from "./preview";
import type { Server } from "./server";
import { closeTabs, uriOf } from "./tabs";

const { fs } = vscode.workspace;
const WATCHING_MS = 500;

function printKey(text: vscode.Uri, content: Uint8Array): string {
  return createHash("sha256").update(text.path).update(content).digest("hex");
}

/** Save As stays within a scheme, so any path that is not a model's text stands for the file on disk. */
export class ModelTexts implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  /** When each text that was read last changed, by path. */
  private readonly times = new Map<string, number>();
  /** The digests of all that each text has been printed as. Its model can be replaced while it is being saved. */
  private readonly prints = new Set<string>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {}

  register(): vscode.Disposable {
    keepDraftsIn(this.context.globalStorageUri);
    // Unsaved edits come back from a reload without a reading.
    const watch = async ({ uri }: vscode.TextDocument) => (await this.isText(uri)) && this.watchModel(uri);
    vscode.workspace.textDocuments.forEach((document) => void watch(document));
    return vscode.Disposable.from(
      markDrafts(),
      vscode.workspace.registerFileSystemProvider(TEXT_SCHEME, this, { isCaseSensitive: process.platform === "linux" }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.follow(document.uri)),
      vscode.workspace.onDidOpenTextDocument(watch),
      // VS Code does not read a text again while it saves it.
      vscode.workspace.onDidSaveTextDocument(async ({ uri }) => (await exists(draftOf(uri))) || this.touch(uri)),
      vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
        if (reason === vscode.TextDocumentSaveReason.Manual) void this.offerFile(document);
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) => opened.forEach((tab) => void this.handOver(tab))),
    );
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    if (!(await this.isText(uri))) return fs.stat(onDisk(uri));
    return { type: vscode.FileType.File, ctime: 0, mtime: this.times.get(uri.path) ?? 0, size: 0 };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const model = originOf(uri);
    if (!model || !(await this.isText(uri))) return fs.readFile(onDisk(uri));
    const isShown = !!ifOpen(uri);
    this.watchModel(uri);
    if (await exists(draftOf(uri))) return fs.readFile(draftOf(uri));
    try {
      const digest = await digestOf(model);
      const printed = await this.printed(model);
      this.prints.add(printKey(uri, printed));
      if (!ifOpen(uri)?.isDirty) await noteBase(uri, digest);
      return printed;
    } catch (error) {
      // VS Code would keep the earlier text without a word.
      if (isShown) void showWarning(`${nameOf(uri)} no longer shows ${nameOf(model)}: ${messageOf(error)}`);
      throw error;
    }
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const model = originOf(uri);
    if (!model || !(await this.isText(uri))) return fs.writeFile(onDisk(uri), content);
    // A draft without edits would only stop the text from following its model.
    const isAsRead = !ifOpen(uri)?.isDirty && this.prints.has(printKey(uri, content));
    const isUnedited = isAsRead || (await this.printed(model).catch(() => undefined))?.equals(content);
    if (isUnedited && (await exists(model))) return this.dropDraft(uri);
    await fs.writeFile(draftOf(uri), content);
    const base = await baseOf(uri);
    if (base) await noteBase(uri, base);
    vscode.window.setStatusBarMessage('Draft saved. "PIR: Export to JSON" writes the model.', 10_000);
  }

  /** Drops a text's draft, so that it shows the model again. */
  async delete(uri: vscode.Uri): Promise<void> {
    await this.dropDraft(uri);
    this.touch(uri);
  }

  readDirectory(uri: vscode.Uri): Thenable<[string, vscode.FileType][]> {
    return fs.readDirectory(onDisk(uri));
  }

  createDirectory(uri: vscode.Uri): Thenable<void> {
    return fs.createDirectory(onDisk(uri));
  }

  rename(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  /** A text is watched from its first reading on, whether or not VS Code asks. */
  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  /** Save As under another name has written its file already. */
  private async offerFile(document: vscode.TextDocument): Promise<void> {
    const file = (await this.isText(document.uri)) && (await offerToWriteFile(document));
    if (file) await movePreviews((source) => (source.toString() === document.uri.toString() ? file : undefined));
  }

  /** After Save As, the file's own tab takes over. */
  private async handOver(tab: vscode.Tab): Promise<void> {
    const uri = uriOf(tab);
    if (uri?.scheme !== TEXT_SCHEME || (await this.isText(uri)) || !(await exists(onDisk(uri)))) return;
    await vscode.window.showTextDocument(onDisk(uri), { viewColumn: tab.group.viewColumn, preview: false });
    await closeTabs(uri);
  }

  private async isText(uri: vscode.Uri): Promise<boolean> {
    const model = originOf(uri);
    return !!model && (this.times.has(uri.path) || (await exists(model)) || exists(draftOf(uri)));
  }

  private async printed(model: vscode.Uri): Promise<Buffer> {
    const document = await vscode.workspace.openTextDocument(model);
    return Buffer.from((await convert(this.server, document, "pirls.convertToText")).text);
  }

  private async dropDraft(uri: vscode.Uri): Promise<void> {
    if (await exists(draftOf(uri))) await fs.delete(draftOf(uri));
  }

  /** By polling, since VS Code's watchers miss what lies behind a link. */
  private watchModel(text: vscode.Uri): void {
    const model = originOf(text)?.fsPath;
    if (!model || this.times.has(text.path)) return;
    this.times.set(text.path, 0);
    const touch = () => this.touch(text);
    watchFile(model, { interval: WATCHING_MS, persistent: false }, touch);
    this.context.subscriptions.push({ dispose: () => unwatchFile(model, touch) });
  }

  private follow(edited: vscode.Uri): void {
    if (edited.scheme === "file" && edited.path.endsWith(".json")) this.touch(textOf(edited));
  }

  private touch(uri: vscode.Uri): void {
    if (!this.times.has(uri.path)) return;
    this.times.set(uri.path, Date.now());
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    noteChange(uri);
  }
}
