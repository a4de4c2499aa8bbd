// Opens a pass's before and after in the diff editor. The server's code lenses call it.
import * as vscode from "vscode";
import { nameOf, PASS_SCHEME } from "./documents";
import type { Server } from "./server";

const SUFFIXES = { brief: "pir-brief", exact: "pir" };
type Style = keyof typeof SUFFIXES;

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

  async show(argument: unknown, style: Style = "brief"): Promise<void> {
    const { uri, pass } = argument as { uri: string; pass: unknown };
    const log = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    const client = await this.server.clientFor(log);
    const sides = await client.sendRequest<Sides | null>("pirls/passDiff", { textDocument: { uri }, pass, style });
    if (!sides) throw new Error(`${nameOf(log.uri)} no longer has that pass.`);
    // The pass changed only what the brief style leaves out.
    if (style === "brief" && sides.before === sides.after) return this.show(argument, "exact");
    // VS Code keeps a text by its address, so an edited log needs new ones.
    const query = JSON.stringify({ uri, pass, version: log.version });
    const [before, after] = (["before", "after"] as const).map((side) => {
      const address = vscode.Uri.from({ scheme: PASS_SCHEME, path: `/${side}.${SUFFIXES[style]}`, query });
      this.texts.set(address.toString(), sides[side]);
      return address;
    });
    await vscode.commands.executeCommand("vscode.diff", before, after, `${sides.name} (${nameOf(log.uri)})`);
  }

  /** Shows the active diff in the other style. */
  async switchStyle(): Promise<void> {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const side = tab instanceof vscode.TabInputTextDiff ? tab.modified : undefined;
    if (side?.scheme !== PASS_SCHEME) throw new Error("Open a pass's diff first.");
    await this.show(JSON.parse(side.query), side.path.endsWith(SUFFIXES.brief) ? "exact" : "brief");
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "// Click the pass in its log to see this diff again.\n";
  }
}
