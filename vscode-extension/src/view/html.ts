// The frame of the model view's page. It may load the extension's two files, and nothing else.
import * as vscode from "vscode";

export function loadPage(webview: vscode.Webview, extension: vscode.Uri, isJson: boolean): void {
  const dist = vscode.Uri.joinPath(extension, "dist");
  const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const own = webview.cspSource;
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${own}; script-src ${own}">
<link rel="stylesheet" href="${address("page.css")}">
</head>
<body data-form="${isJson ? "json" : "text"}"><script src="${address("page.js")}"></script></body>
</html>`;
}
