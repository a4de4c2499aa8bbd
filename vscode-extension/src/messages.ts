// Notifications.
import * as vscode from "vscode";
import { NoPython } from "./python";

let withdraw: (() => void) | undefined;

/** A notification would turn `[a](b)` in a user's text into a link. */
function plain(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export async function showFailure(error: unknown, lead = ""): Promise<void> {
  const message = plain(lead + messageOf(error));
  if (!(error instanceof NoPython)) return void vscode.window.showErrorMessage(message);
  withdrawPythonFailure();
  // Only a notification of progress can be taken back, once the setting is mended.
  const title = `${message} [Open Settings](command:pirls.openSettings)`;
  const withdrawn = new Promise<void>((resolve) => (withdraw = resolve));
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  await vscode.window.withProgress(options, () => withdrawn);
}

export function withdrawPythonFailure(): void {
  withdraw?.();
}

/** A failure whose reasons are too many for a notification. */
export async function showRefusal(summary: string, reasons: string[], log: vscode.OutputChannel): Promise<void> {
  reasons.forEach((reason) => log.appendLine(reason));
  if (await vscode.window.showErrorMessage(plain(summary), "Show Log")) log.show(true);
}

export async function showOutcome(outcome: string, warnings: string[], log: vscode.OutputChannel) {
  if (warnings.length === 0) return void vscode.window.showInformationMessage(plain(`${outcome}.`));
  warnings.forEach((warning) => log.appendLine(warning));
  const count = warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`;
  if (await vscode.window.showWarningMessage(plain(`${outcome} with ${count}: ${warnings[0]}`), "Show Log")) log.show(true);
}

export async function showWarning(text: string, ...actions: string[]): Promise<string | undefined> {
  return vscode.window.showWarningMessage(plain(text), ...actions);
}
