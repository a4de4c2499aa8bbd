// Finds a Python that can run the server.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

/** Keeps out PYTHONPATH, the current folder and every installed package. */
export const ISOLATED = ["-I", "-S"];
const PROBE = "import sys; print(sys.version_info >= (3, 10))";
const NAMES = ["python3", "python", "py", ...[14, 13, 12, 11, 10].map((minor) => `python3.${minor}`)];

export class NoPython extends Error {}

export interface Choices {
  setting?: string;
  /** Asks the Python extension. */
  selected?: () => Promise<string | undefined>;
  /** What a relative setting starts from. An untrusted workspace gives none. */
  folder?: string;
  searchPath?: string;
}

export async function findPython(choices: Choices): Promise<string> {
  const { setting, selected, folder, searchPath = process.env.PATH ?? "" } = choices;
  if (setting) {
    const python = await firstUsable(meaningsOf(setting, folder, searchPath));
    if (python) return python;
    throw new NoPython(`pirls.pythonPath is "${setting}", which does not run as Python 3.10 or later.`);
  }
  const chosen = await selected?.();
  const python = await firstUsable([
    ...(chosen ? meaningsOf(chosen, folder, searchPath) : []),
    ...NAMES.flatMap((name) => onPath(name, searchPath)),
  ]);
  if (python) return python;
  throw new NoPython("PIR needs Python 3.10 or later. Install it from python.org, or set pirls.pythonPath.");
}

function meaningsOf(setting: string, folder: string | undefined, searchPath: string): string[] {
  const file = setting.replace(/^~(?=[/\\])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(file)) return [file];
  if (path.basename(file) === file) return onPath(file, searchPath);
  return folder ? [path.resolve(folder, file)] : [];
}

/** Skips relative entries, which could lead into the workspace. */
function onPath(name: string, searchPath: string): string[] {
  const file = process.platform === "win32" && !/\.exe$/i.test(name) ? `${name}.exe` : name;
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, file));
}

async function firstUsable(files: string[]): Promise<string | undefined> {
  for (const file of files) {
    try {
      const options = { cwd: __dirname, timeout: 20_000, windowsHide: true };
      const { stdout } = await promisify(execFile)(file, [...ISOLATED, "-c", PROBE], options);
      if (stdout.trim() === "True") return file;
    } catch {
      // Missing, too old for the flags, or the Microsoft Store's placeholder.
    }
  }
  return undefined;
}
