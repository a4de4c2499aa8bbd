// Starts a fresh VS Code (code-server, shown in Chromium) with the packaged extension installed.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";
import { eventually, PATIENCE } from "./wait.ts";
import { Workbench } from "./workbench.ts";

export const ROOT = path.resolve(import.meta.dirname, "../..");
const VSIX = process.env.PIRLS_VSIX || path.join(ROOT, "vscode-extension/pirls.vsix");
const CODE_SERVER = process.env.PIRLS_CODE_SERVER || path.join(ROOT, ".code-server");

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Dark Modern",
  "workbench.editor.enablePreview": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
};

export function example(name: string): string {
  return fs.readFileSync(path.join(ROOT, "examples", name), "utf8");
}

/** The example network's two files, by name. */
export function classifier(): Record<string, Buffer> {
  const names = ["inference.json", "inference.pdiparams"];
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(ROOT, "examples/classifier", name))]));
}

/** A program of `length` relus on two numbers, and then a tanh that claims to give `lastType`. */
export function chainOf(length: number, lastType: string): string {
  const relus = Array.from({ length }, (_, n) => `(%${n + 1}) = "pd_op.relu" (%${n}) {} : (tensor<2xf32>) -> tensor<2xf32>`);
  return `{
(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(undefined:0),shape:[2]} : () -> tensor<2xf32>
${relus.join("\n")}
(%${length + 1}) = "pd_op.tanh" (%${length}) {} : (tensor<2xf32>) -> ${lastType}
(%${length + 2}) = "pd_op.fetch" (%${length + 1}) {col:0,name:"y"} : (${lastType}) -> ${lastType}
}
`;
}

/** Run code that may import the checkout's own pirls. */
export function python(source: string, ...args: string[]): void {
  execFileSync(path.join(ROOT, ".venv/bin/python"), ["-c", source, ...args], { stdio: "pipe" });
}

/** Run the checkout's own command line, and return what it printed. */
export function pirls(...args: string[]): string {
  return execFileSync(path.join(ROOT, ".venv/bin/pirls"), args, { encoding: "utf8", stdio: "pipe" });
}

/** Run a script of this folder with one of the real runtimes that `dev.py` installs, and return what it printed. */
export function inRuntime(environment: "3.3.1" | "onnxruntime", script: string, ...args: string[]): string {
  const python = path.join(process.env.PIRLS_PADDLE_ENVS || path.join(ROOT, ".paddle"), environment, "bin/python");
  return execFileSync(python, [path.join(import.meta.dirname, script), ...args], { encoding: "utf8", stdio: "pipe" });
}

/** A Python with no packages at all, which counts how often it is started. */
export class BarePython {
  readonly executable: string;
  private readonly log: string;

  constructor(folder: string) {
    execFileSync(path.join(ROOT, ".venv/bin/python"), ["-m", "venv", "--without-pip", path.join(folder, "venv")]);
    const real = path.join(folder, "venv/bin/python");
    assert.match(spawnSync(real, ["-c", "import pirls"], { cwd: folder }).stderr.toString(), /No module named/);
    this.executable = path.join(folder, "python3");
    this.log = path.join(folder, "starts");
    fs.writeFileSync(this.log, "");
    fs.writeFileSync(this.executable, `#!/bin/sh\necho >>'${this.log}'\nexec '${real}' "$@"\n`, { mode: 0o755 });
    fs.symlinkSync(this.executable, path.join(folder, "python"));
  }

  get starts(): number {
    return fs.statSync(this.log).size;
  }
}

export class Session {
  readonly scratch = fs.mkdtempSync(path.join(os.tmpdir(), "pirls-e2e-"));
  readonly workspace = path.join(this.scratch, "models");
  /** The first Python on VS Code's PATH, from the start on. */
  python!: BarePython;
  private readonly cleanups: (() => Promise<unknown>)[] = [];
  private settings: object = QUIET_SETTINGS;
  /** Set before the start. */
  isTrusted = true;

  /** The full path of a file in the workspace. */
  file(name: string): string {
    return path.join(this.workspace, name);
  }

  /** Whether VS Code holds a copy of unsaved text, which a reload would bring back as unsaved. */
  get hasBackup(): boolean {
    const folder = path.join(this.scratch, "data/User/Backups");
    return fs.existsSync(folder) && fs.readdirSync(folder, { recursive: true, withFileTypes: true }).some((entry) => entry.isFile());
  }

  /** Add to the user's settings, before or after the start. */
  configure(settings: object): void {
    this.settings = { ...this.settings, ...settings };
    // In a browser, VS Code reads settings of machine scope from a file of their own.
    for (const scope of ["User", "Machine"]) {
      write(path.join(this.scratch, "data", scope, "settings.json"), JSON.stringify(this.settings));
    }
  }

  /** Open a workspace that holds `files`, given as contents by name. */
  async start(files: Record<string, string | Buffer>, viewport = { width: 1600, height: 900 }): Promise<Workbench> {
    for (const [name, text] of Object.entries(files)) write(this.file(name), text);
    this.python = new BarePython(path.join(this.scratch, "python"));
    this.configure({});
    const address = await this.serve();
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
    this.cleanups.push(() => browser.close());
    const page = await browser.newPage({ viewport, permissions: ["clipboard-read", "clipboard-write"] });
    page.setDefaultTimeout(PATIENCE);
    await page.goto(`${address}?folder=${encodeURIComponent(this.workspace)}`);
    await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
    return new Workbench(page, this.workspace);
  }

  /** Leaves no process, file or setting, so the session can start again. */
  async stop(): Promise<void> {
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
    fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
    this.settings = QUIET_SETTINGS;
  }

  /** Install the extension, start code-server on a free port, and return its address. */
  private async serve(): Promise<string> {
    const node = path.join(CODE_SERVER, "bin/node");
    const command = [
      path.join(CODE_SERVER, "share/code-server/out/node/entry.js"),
      `--config=${path.join(this.scratch, "config.yaml")}`,
      `--user-data-dir=${path.join(this.scratch, "data")}`,
      `--extensions-dir=${path.join(this.scratch, "extensions")}`,
    ];
    const env = {
      HOME: this.scratch,
      PATH: `${path.dirname(this.python.executable)}:/usr/bin:/bin`,
      EXTENSIONS_GALLERY: "{}", // no marketplace
      VSCODE_CLI: "1", // or a login shell would replace PATH
    };
    execFileSync(node, [...command, "--install-extension", VSIX], { env, stdio: "pipe" });
    const options = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    if (this.isTrusted) options.push("--disable-workspace-trust");
    // A process group of its own, so that the extension host and the language server end with it.
    const server = spawn(node, [...command, ...options], { env, detached: true });
    const exited = once(server, "exit");
    const kill = () => server.pid && server.exitCode === null && process.kill(-server.pid, "SIGKILL");
    process.once("exit", kill);
    this.cleanups.push(() => {
      process.off("exit", kill);
      kill();
      return exited;
    });
    let output = "";
    for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (output += String(chunk)));
    return eventually(() => /listening on (http:\S+)/.exec(output)?.[1] ?? assert.fail(`code-server said: ${output}`));
  }
}

function write(file: string, text: string | Buffer): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}
