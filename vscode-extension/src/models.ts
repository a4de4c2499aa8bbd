// Connects single JSON files to the server. A selector for all JSON would compete with JSON's own formatter.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

export function attachModel(client: lsp.LanguageClient, uri: vscode.Uri): void {
  const pattern = uri.fsPath.replaceAll("\\", "/").replace(/[[\]{}*?]/g, "?");
  const registerOptions = { documentSelector: [{ scheme: uri.scheme, pattern }] };
  const registration = { id: uri.toString(), registerOptions };
  client.getFeature(lsp.DidOpenTextDocumentNotification.method).register(registration);
  client.getFeature(lsp.DidChangeTextDocumentNotification.method).register({
    ...registration,
    registerOptions: { ...registerOptions, syncKind: lsp.TextDocumentSyncKind.Incremental },
  });
  client.getFeature(lsp.DidCloseTextDocumentNotification.method).register(registration);
  client.getFeature(lsp.HoverRequest.method).register(registration);
  client.getFeature(lsp.DefinitionRequest.method).register(registration);
  client.getFeature(lsp.ReferencesRequest.method).register(registration);
}
