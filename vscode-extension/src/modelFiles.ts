// Keeps the server's copy of each model equal to the bytes on disk, unless the model has unsaved edits.
// VS Code's own text can be out of date behind a link, and it has none for a file that is binary or over 50 MB.
import { readFileSync, statSync } from "node:fs";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

/** Changes when the file does. Undefined if there is none. */
export function stampOf(uri: vscode.Uri): string | undefined {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(uri.fsPath);
    return [ino, size, mtimeMs, ctimeMs].join();
  } catch {
    return undefined;
  }
}

export function textOnDisk(uri: vscode.Uri): string {
  const bytes = readFileSync(uri.fsPath);
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
}

interface Copy {
  uri: vscode.Uri;
  stamp?: string; // of the file, when it was last compared
  isFromDisk: boolean;
  document?: vscode.TextDocument; // without one, the copy was opened here
}

export class ModelFiles {
  private readonly copies = new Map<string, Copy>();

  /** `changed` hears of each model whose file has changed or gone. */
  constructor(
    private readonly client: lsp.LanguageClient,
    private readonly changed: (uri: vscode.Uri) => void,
  ) {}

  /** `document` is the model's, if the client has sent that to the server. */
  sync(uri: vscode.Uri, document?: vscode.TextDocument): void {
    const known = this.copies.get(uri.toString());
    const copy = known ?? { uri, isFromDisk: false, document };
    if (copy.document?.isDirty) return void this.restore(copy.document);
    const stamp = stampOf(uri);
    if (stamp === copy.stamp) return;
    if (stamp === undefined && !copy.document) return this.release(uri); // or its findings would stay
    const text = stamp === undefined ? undefined : textOnDisk(uri);
    copy.stamp = stamp;
    this.copies.set(uri.toString(), copy);
    if (known) this.changed(uri);
    if (text === undefined) return;
    if (!known && !document) {
      const textDocument = { uri: uri.toString(), languageId: "json", version: 0, text };
      return void this.client.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
    }
    const isOther = text !== copy.document?.getText();
    if (isOther || copy.isFromDisk) this.send(copy, text);
    copy.isFromDisk = isOther;
  }

  syncAll(): void {
    for (const { uri } of this.copies.values()) {
      try {
        this.sync(uri);
      } catch {
        this.changed(uri); // whoever shows it tries again, and reports the cause
      }
    }
  }

  /** Gives the server the whole document if it has other text, to which an edit would not apply. */
  restore(document: vscode.TextDocument): boolean {
    const copy = this.copies.get(document.uri.toString());
    if (!copy?.isFromDisk) return false;
    Object.assign(copy, { isFromDisk: false, stamp: undefined });
    this.send(copy, document.getText());
    return true;
  }

  /** The client is opening or closing this file on the server. */
  forget(uri: vscode.Uri): void {
    this.copies.delete(uri.toString());
  }

  /** Closes a copy that no document stands for. */
  release(uri: vscode.Uri): void {
    const copy = this.copies.get(uri.toString());
    if (!copy || copy.document) return;
    this.forget(uri);
    void this.client.sendNotification(lsp.DidCloseTextDocumentNotification.type, { textDocument: { uri: uri.toString() } });
    this.changed(uri); // another view of it opens it again
  }

  private send({ uri, document }: Copy, text: string): void {
    const textDocument = { uri: uri.toString(), version: document?.version ?? 0 };
    void this.client.sendNotification(lsp.DidChangeTextDocumentNotification.type, { textDocument, contentChanges: [{ text }] });
  }
}
