// PIR: Preview JSON.
import * as vscode from "vscode";
import { convert } from "./conversion";
import { exists, ifOpen, nameOf, onDisk, PREVIEW_SCHEME } from "./documents";
import { indent } from "./indent";
import { messageOf } from "./messages";
import type { Server } from "./server";
import { markStalePreviews, STALE } from "./staleMark";
import { allTabs, closeTabs, uriOf } from "./tabs";

const PAUSE_MS = 300;

/** What is kept for a preview while it is open. */
interface State {
  watcher?: vscode.Disposable;
  timer?: NodeJS.Timeout;
  lastGood?: string;
}

export class Preview implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly states = new Map<string, State>();

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable {
    const { workspace } = vscode;
    return vscode.Disposable.from(
      workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, this),
      markStalePreviews(),
      workspace.onDidChangeTextDocument(({ document }) => this.refreshSoon(document.uri)),
      workspace.onDidOpenTextDocument(({ uri }) => this.refreshSoon(uri)),
      workspace.onDidCloseTextDocument(({ uri }) => {
        if (uri.scheme === "untitled") this.refreshSoon(uri);
        this.states.get(uri.toString())?.watcher?.dispose();
        this.states.delete(uri.toString());
      }),
      workspace.onDidSaveTextDocument((saved) => movePreviews((source) => savedAs(source, saved))),
      workspace.onDidRenameFiles(({ files }) => movePreviews((source) => renamed(source, files))),
    );
  }

  async show(source: vscode.TextDocument): Promise<void> {
    if (source.languageId !== "pir") throw new Error(`${nameOf(source.uri)} is not PIR text.`);
    await vscode.window.showTextDocument(source, { preview: false });
    await showPreview(source.uri, vscode.ViewColumn.Beside);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const source = sourceOf(uri);
    const state = this.states.get(uri.toString()) ?? { watcher: this.watch(source) };
    this.states.set(uri.toString(), state);
    try {
      const { text } = await convert(this.server, await documentAt(source), "pirls.convertToJson");
      return (state.lastGood = indent(text));
    } catch (error) {
      const reason = messageOf(error).replace(/\s+/g, " ");
      return state.lastGood ? `${STALE}${reason}\n${state.lastGood}` : `// ${reason}\n`;
    }
  }

  private watch(source: vscode.Uri): vscode.Disposable | undefined {
    if (source.scheme !== "file") return undefined;
    const folder = vscode.Uri.joinPath(source, "..");
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "*"));
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) {
      event((uri) => this.refreshSoon(uri));
    }
    return watcher;
  }

  private refreshSoon(source: vscode.Uri): void {
    const preview = previewOf(source);
    const state = this.states.get(preview.toString());
    if (!state) return;
    clearTimeout(state.timer);
    state.timer = setTimeout(() => this.changed.fire(preview), PAUSE_MS);
  }
}

/** The text that a preview shows. Any other document stands for itself. */
export async function previewed(document: vscode.TextDocument): Promise<vscode.TextDocument> {
  return document.uri.scheme === PREVIEW_SCHEME ? documentAt(sourceOf(document.uri)) : document;
}

function previewOf(source: vscode.Uri): vscode.Uri {
  return vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: `/${nameOf(source)}.jsonc`, query: source.toString() });
}

function sourceOf(preview: vscode.Uri): vscode.Uri {
  return vscode.Uri.parse(preview.query);
}

/** Opening an untitled text that is gone would make a new one, and VS Code keeps a deleted file's text. */
async function documentAt(source: vscode.Uri): Promise<vscode.TextDocument> {
  const open = ifOpen(source);
  const isGone = source.scheme === "untitled" ? !open : source.scheme === "file" && !(await exists(source));
  if (isGone && !open?.isDirty) throw new Error(`${nameOf(source)} no longer exists.`);
  return open ?? vscode.workspace.openTextDocument(source);
}

async function showPreview(source: vscode.Uri, viewColumn: vscode.ViewColumn): Promise<void> {
  await vscode.window.showTextDocument(previewOf(source), { viewColumn, preserveFocus: true, preview: false });
}

/** Replaces each preview whose text has a new address. */
export async function movePreviews(newAddress: (source: vscode.Uri) => vscode.Uri | undefined): Promise<void> {
  for (const tab of allTabs()) {
    const preview = uriOf(tab);
    const moved = preview?.scheme === PREVIEW_SCHEME && newAddress(sourceOf(preview));
    if (!moved) continue;
    await showPreview(moved, tab.group.viewColumn);
    await closeTabs(preview);
  }
}

/** VS Code does not say which text a new file was saved from, and saving may format it. */
function savedAs(source: vscode.Uri, saved: vscode.TextDocument): vscode.Uri | undefined {
  const original = ifOpen(source);
  if (source.scheme === "file" || !original || original === saved) return undefined;
  return original.getText().replace(/\s/g, "") === saved.getText().replace(/\s/g, "") ? onDisk(saved.uri) : undefined;
}

function renamed(source: vscode.Uri, files: vscode.FileRenameEvent["files"]): vscode.Uri | undefined {
  const move = files.find(({ oldUri }) => `${source.path}/`.startsWith(`${oldUri.path}/`));
  return move && source.with({ path: move.newUri.path + source.path.slice(move.oldUri.path.length) });
}
