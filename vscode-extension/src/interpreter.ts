// What VS Code knows about which Python to use.
import * as vscode from "vscode";
import type { Choices } from "./python";

interface PythonExtension {
  environments: {
    getActiveEnvironmentPath(): { path: string };
    resolveEnvironment(path: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

export function pythonChoices(log: vscode.OutputChannel): Choices {
  const settings = vscode.workspace.getConfiguration("pirls");
  if (!vscode.workspace.isTrusted) return { setting: settings.inspect<string>("pythonPath")?.globalValue };
  return {
    setting: settings.get<string>("pythonPath"),
    folder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
    selected: () =>
      selectedPython().catch((error: unknown) => {
        log.appendLine(`The Python extension named no interpreter: ${String(error)}`);
        return undefined;
      }),
  };
}

/** Opens the settings whose value counts. In a remote window, the user's own do not list this one. */
export async function openPythonSetting(): Promise<void> {
  const { workspaceValue } = vscode.workspace.getConfiguration("pirls").inspect("pythonPath") ?? {};
  const page = workspaceValue && vscode.workspace.isTrusted ? "Workspace" : vscode.env.remoteName ? "Remote" : "Global";
  await vscode.commands.executeCommand(`workbench.action.open${page}Settings`, { query: "pirls.pythonPath" });
}

async function selectedPython(): Promise<string | undefined> {
  const api = await vscode.extensions.getExtension<PythonExtension>("ms-python.python")?.activate();
  const environment = await api?.environments.resolveEnvironment(api.environments.getActiveEnvironmentPath());
  return environment?.executable.uri?.fsPath;
}
