import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (file: string) => readFileSync(file, "utf8");
const manifest = read("package.json");

for (const file of ["package.nls.json", "package.nls.zh-cn.json"]) {
  void test(`${file} has the keys that package.json uses`, () => {
    const used = [...manifest.matchAll(/"%([\w.]+)%"/g)].map(([, key]) => key);
    assert.deepEqual(Object.keys(JSON.parse(read(file)) as object).sort(), used.sort());
  });
}

void test("every command's title can be translated", () => {
  const { contributes } = JSON.parse(manifest) as { contributes: { commands: { title: string }[] } };
  for (const { title } of contributes.commands) assert.match(title, /^%.+%$/);
});

void test("the extension has the version of the package that it bundles", () => {
  const { version } = JSON.parse(manifest) as { version: string };
  assert.equal(version, /^version = "(.*)"$/m.exec(read("../pyproject.toml"))?.[1]);
});
