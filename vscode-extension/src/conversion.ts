// The server's conversion commands.
import * as vscode from "vscode";
import { ExecuteCommandRequest, ResponseError } from "vscode-languageclient/node";
import { onDisk } from "./documents";
import type { Server } from "./server";
import type { Format } from "./view/protocol";

export interface Conversion {
  text: string;
  warnings: string[];
  errors?: string[];
}

export async function convert(
  server: Server,
  document: vscode.TextDocument,
  command: "pirls.convertToJson" | "pirls.convertToText",
  { replaces, paddle }: { replaces?: vscode.Uri; paddle?: string } = {},
): Promise<Conversion> {
  const client = await server.clientFor(document);
  const argument = { uri: document.uri.toString(), replaces: replaces?.toString(), paddle };
  return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] })) as Conversion;
}

/** Like `convert`, but a failure moves the cursor to the first error. */
export function convertOrReveal(...request: Parameters<typeof convert>): Promise<Conversion> {
  return revealingErrors(request[1], convert(...request));
}

export interface Saved {
  path: string;
  warnings: string[];
}

/** The server writes `output`, with the document's weights. Without one, it only tries. */
export async function saveModel(server: Server, document: vscode.TextDocument, format: Format, output?: vscode.Uri): Promise<Saved> {
  const client = await server.clientFor(document);
  const argument = { uri: document.uri.toString(), output: output && onDisk(output).toString(), ...format };
  const request = { command: format.target ? "pirls.convertForTarget" : "pirls.export", arguments: [argument] };
  return revealingErrors(document, client.sendRequest(ExecuteCommandRequest.type, request) as Promise<Saved>);
}

async function revealingErrors<T>(document: vscode.TextDocument, conversion: Promise<T>): Promise<T> {
  try {
    return await conversion;
  } catch (error) {
    const [first] = findingsOf(error);
    if (first) await reveal(document, first.line, first.column);
    throw error;
  }
}

interface Finding {
  line: number;
  column: number;
  message: string;
}

/** The errors that stopped a conversion, in the order of the document. */
export function findingsOf(error: unknown): Finding[] {
  const data = (error instanceof ResponseError ? error.data : undefined) as { findings?: Finding[] } | undefined;
  return data?.findings ?? [];
}

/** Findings count from 1 in code points, and VS Code from 0 in UTF-16 units. */
async function reveal(document: vscode.TextDocument, line: number, column: number): Promise<void> {
  const { text, lineNumber } = document.lineAt(Math.min(line, document.lineCount) - 1);
  const place = new vscode.Position(lineNumber, [...text].slice(0, column - 1).join("").length);
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(place, place) });
}
