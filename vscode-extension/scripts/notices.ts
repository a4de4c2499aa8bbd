// Writes the license of everything in dist to one file, from the packages' own license files.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PYTHON = "dist/python";
const NOTICE = /^(licen[cs]e|copying|notice|thirdpartynotices)/i;

const read = (file: string) => readFileSync(file, "utf8");

function noticesIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).filter((entry) => NOTICE.test(entry.name));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path];
  });
}

function section(title: string, files: string[]): string {
  if (files.length === 0) throw new Error(`${title} has no license file.`);
  const rule = "=".repeat(100);
  return [`${rule}\n${title}\n${rule}`, ...files.map((file) => read(file).trimEnd())].join("\n\n");
}

function nodeSections(): string[] {
  const bundles = ["host", "page"].map((name) => JSON.parse(read(`node_modules/.cache/${name}.json`)) as { inputs: object });
  const files = [...bundles.flatMap(({ inputs }) => Object.keys(inputs)), "node_modules/@dagrejs/graphlib"]; // dagre holds a copy
  const folders = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)].sort().map((folder) => {
    const { name, version } = JSON.parse(read(join(folder, "package.json"))) as { name: string; version: string };
    return section(`${name} ${version}`, noticesIn(folder));
  });
}

function pythonSections(): string[] {
  return readdirSync(PYTHON)
    .filter((name) => name.endsWith(".dist-info") && !name.startsWith("pirls-"))
    .map((name) => section(name.replace(/-(.*)\.dist-info$/, " $1"), noticesIn(join(PYTHON, name))));
}

const INTRODUCTION = `This extension bundles the software below, each under its own license.
The Python packages are in ${PYTHON}, as unmodified source code.`;

writeFileSync("THIRD-PARTY-NOTICES.txt", [INTRODUCTION, ...nodeSections(), ...pythonSections()].join("\n\n") + "\n");
