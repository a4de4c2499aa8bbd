// Where the extension proposes to write.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { exists, nameOf, onDisk } from "./documents";

/** The file beside `source` that has `ending` for its extension. For unsaved text, one in the workspace. */
export function sibling(source: vscode.Uri, ending: string): vscode.Uri {
  const name = nameOf(source).replace(/\.(pir|json)$/i, "") + ending;
  if (onDisk(source).scheme === "file") return vscode.Uri.joinPath(onDisk(source), "..", name);
  return vscode.Uri.joinPath(vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir()), name);
}

/** Proposes a new folder, where the model is called `inference` and keeps its YAML. The answer may be a file. */
export async function askForFolder(title: string, model: vscode.Uri, ending: string): Promise<vscode.Uri | undefined> {
  for (let count = 1; ; count++) {
    const named = sibling(model, `-${ending}${count > 1 ? `-${count}` : ""}`);
    // With a dot, the name would be taken for a file's.
    const defaultUri = vscode.Uri.joinPath(named, "..", nameOf(named).replaceAll(".", "_"));
    if (!(await exists(defaultUri))) return vscode.window.showSaveDialog({ title: `${title}: name a new folder, or a file`, defaultUri });
  }
}
