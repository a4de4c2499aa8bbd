// Opens a pass's before and after in the diff editor. The server's code lenses call it.
import * as vscode from "vscode";
import { nameOf, PASS_SCHEME } from "./documents";
import type { Server } from "./server";

interface Sides {
  name: string;
  before: string;
  after: string;
}

export class PassDiff implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(PASS_SCHEME, this),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
    );
  }

  async show(argument: unknown): Promise<void> {
    const { uri, pass } = argument as { uri: string; pass: unknown };
    const log = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    const client = await this.server.clientFor(log);
    const sides = await client.sendRequest<Sides | null>("pirls/passDiff", { textDocument: { uri }, pass });
    if (!sides) throw new Error(`${nameOf(log.uri)} no longer has that pass.`);
    // VS Code keeps a text by its address, so an edited log needs new ones.
    const query = JSON.stringify([uri, log.version, pass]);
    const [before, after] = (["before", "after"] as const).map((side) => {
      const address = vscode.Uri.from({ scheme: PASS_SCHEME, path: `/${side}.pir`, query });
      this.texts.set(address.toString(), sides[side]);
      return address;
    });
    await vscode.commands.executeCommand("vscode.diff", before, after, `${sides.name} (${nameOf(log.uri)})`);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "// Click the pass in its log to see this diff again.\n";
  }
}
