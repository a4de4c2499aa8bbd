// Puts pirls and its dependencies in dist/python, as pure Python that runs on 3.10 and later.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { findPython } from "../src/python";

const TARGET = "dist/python";
const WHEELS = "build";
const PINS = "server/requirements.txt";

/** pip refuses a pin that does not suit pirls, but takes the newest of a package that has no pin. */
function refuseUnpinned(): void {
  const pins = readFileSync(PINS, "utf8").split(/\r?\n/);
  const bundled = readdirSync(TARGET).filter((name) => name.endsWith(".dist-info") && !name.startsWith("pirls-"));
  const unpinned = bundled.map((name) => name.replace(/-(.*)\.dist-info$/, "==$1")).filter((pin) => !pins.includes(pin));
  if (unpinned.length > 0) throw new Error(`Add to ${PINS}: ${unpinned.join(", ")}`);
}

async function main(): Promise<void> {
  const python = await findPython({ setting: process.env.PYTHON });
  const pip = (...words: string[]) => execFileSync(python, ["-m", "pip", "--quiet", ...words], { stdio: "inherit" });
  for (const folder of [TARGET, WHEELS]) rmSync(folder, { recursive: true, force: true });
  pip("wheel", "--no-deps", "--wheel-dir", WHEELS, "..");
  pip(
    ...["install", "--target", TARGET, "--no-compile", "--only-binary=:all:"],
    ...["--python-version=3.10", "--implementation=py", "--abi=none", "--platform=any"],
    ...readdirSync(WHEELS).map((name) => join(WHEELS, name)),
    `--requirement=${PINS}`,
  );
  refuseUnpinned();
  // These name folders of the machine that builds.
  for (const name of readdirSync(TARGET)) {
    if (name.endsWith(".dist-info")) rmSync(join(TARGET, name, "direct_url.json"), { force: true });
  }
  rmSync(join(TARGET, "bin"), { recursive: true, force: true });
}

void main();
