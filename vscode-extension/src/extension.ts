// Wires the commands and the server to VS Code.
import * as vscode from "vscode";
import { convertForPaddle } from "./convertForPaddle";
import { dimBookkeeping } from "./dimming";
import { isModel, targetOf } from "./documents";
import { exportJson } from "./export";
import { openPythonSetting } from "./interpreter";
import { followJumps } from "./jumps";
import { showFailure } from "./messages";
import { ModelTexts } from "./modelTexts";
import { openAsLog, restoreLogs } from "./openAsLog";
import { openAsText } from "./openAsText";
import { PassDiff } from "./passDiff";
import { goToOpIn, listPasses } from "./passHistory";
import { Preview } from "./preview";
import { Server } from "./server";
import { showStatus } from "./status";
import { Views } from "./view/views";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("PIR");
  const server = (running = new Server(context, log));
  const preview = new Preview(server);
  const passDiff = new PassDiff(server);
  const views = new Views({ server, log, extension: context.extensionUri });
  const restartIfWanted = () => void (server.isWanted && server.restart().catch(showFailure));
  context.subscriptions.push(
    log,
    new ModelTexts(context, server).register(),
    preview.register(),
    passDiff.register(),
    views.register(),
    dimBookkeeping(server),
    serveDocuments(server),
    showStatus(server),
    followJumps(server, log),
    restoreLogs(context.workspaceState),
    command("convertForPaddle", "Cannot convert: ", async (uri) => convertForPaddle(server, log, await targetOf(uri))),
    command("exportJson", "Cannot export: ", async (uri) => exportJson(server, log, await targetOf(uri))),
    command("goToNextDump", "Cannot follow the op: ", () => goToOpIn(server, "later")),
    command("goToPreviousDump", "Cannot follow the op: ", () => goToOpIn(server, "earlier")),
    command("listPasses", "Cannot list the passes: ", () => listPasses(server, passDiff)),
    command("openAsLog", "Cannot open as a log: ", async (uri) => openAsLog(context.workspaceState, await targetOf(uri))),
    command("openAsText", "Cannot open as text: ", async (uri) => openAsText(server, log, await targetOf(uri))),
    command("openSettings", "", openPythonSetting),
    command("previewJson", "Cannot preview: ", async (uri) => preview.show(await targetOf(uri))),
    command("restartServer", "", () => server.restart()),
    command("showGraph", "Cannot show the graph: ", async (uri) => views.showGraph(await targetOf(uri))),
    command("showPassDiff", "Cannot show the pass: ", (pass) => passDiff.show(pass)),
    command("switchDiffStyle", "Cannot show the pass: ", () => passDiff.switchStyle()),
    vscode.commands.registerCommand("pirls.showLog", () => log.show(true)),
    vscode.workspace.onDidSaveTextDocument((document) => server.noteSaved(document).catch(showFailure)),
    vscode.workspace.onDidGrantWorkspaceTrust(restartIfWanted),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("pirls.pythonPath")) restartIfWanted();
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function command(name: string, failureLead: string, run: (argument: unknown) => Promise<unknown>): vscode.Disposable {
  return vscode.commands.registerCommand(`pirls.${name}`, (argument: unknown) =>
    run(argument).then(() => undefined, (error: unknown) => void showFailure(error, failureLead)),
  );
}

/** Starts the server for the first document that is PIR, and tells the menus which JSON files are. */
function serveDocuments(server: Server): vscode.Disposable {
  const models: Record<string, true> = {};
  let reported: unknown;
  const serve = (document: vscode.TextDocument) => {
    if (document.languageId !== "pir" && !isModel(document)) return;
    if (document.languageId !== "pir" && !models[document.uri.fsPath]) {
      models[document.uri.fsPath] = true;
      void vscode.commands.executeCommand("setContext", "pirls.models", models);
    }
    server.clientFor(document).catch((error: unknown) => {
      if (error !== reported) void showFailure(error);
      reported = error;
    });
  };
  vscode.workspace.textDocuments.forEach(serve);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(serve),
    vscode.workspace.onDidChangeTextDocument(({ document }) => serve(document)),
  );
}
