// The language status item. Without it, a file that was never checked would look sound.
import * as vscode from "vscode";
import { isModel } from "./documents";
import { messageOf } from "./messages";
import { NoPython } from "./python";
import type { Server } from "./server";

const { Information, Warning, Error: Failure } = vscode.LanguageStatusSeverity;

type Status = Pick<vscode.LanguageStatusItem, "text" | "detail" | "severity" | "busy" | "command">;
const PLAIN = { detail: undefined, severity: Information, busy: false, command: undefined };

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.languages.createLanguageStatusItem("pirls.status", []);
  item.name = "PIR";
  let requests = 0;
  const refresh = async () => {
    const request = ++requests;
    const document = vscode.window.activeTextEditor?.document;
    if (!document || (document.languageId !== "pir" && !isModel(document))) return void (item.selector = []);
    Object.assign(item, PLAIN, { selector: document.languageId, text: "PIR: checking…", busy: true });
    const status = await statusOf(server, document).catch(stopped);
    if (request === requests) Object.assign(item, status);
  };
  const refreshFor = (document: vscode.TextDocument) => document === vscode.window.activeTextEditor?.document && refresh();
  void refresh();
  return vscode.Disposable.from(
    item,
    server.onDidChange(refresh),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.workspace.onDidOpenTextDocument(refreshFor), // also when its language changes
    vscode.workspace.onDidChangeTextDocument(({ document }) => refreshFor(document)),
  );
}

async function statusOf(server: Server, document: vscode.TextDocument): Promise<Status> {
  const client = await server.clientFor(document);
  if (!client.isRunning()) throw new Error('The server has ended. "PIR: Show Log" says why.');
  const params = { textDocument: { uri: document.uri.toString() } };
  const answer = await client.sendRequest<{ releases?: string[]; unchecked?: string } | null>("pirls/status", params);
  if (answer?.releases) return { ...PLAIN, text: `PIR: checked for Paddle ${answer.releases.join(", ")}` };
  return { ...PLAIN, text: "PIR: not checked", detail: answer?.unchecked, severity: Warning };
}

function stopped(error: unknown): Status {
  const command =
    error instanceof NoPython
      ? { title: "Open Settings", command: "pirls.openSettings" }
      : { title: "Restart", command: "pirls.restartServer" };
  return { ...PLAIN, text: "PIR: stopped", detail: messageOf(error), severity: Failure, command };
}
