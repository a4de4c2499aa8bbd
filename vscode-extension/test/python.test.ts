import assert from "node:assert/strict";
import { basename, dirname } from "node:path";
import { test } from "node:test";
import { findPython } from "../src/python";

void test("a broken setting is reported, and a broken selection is passed over", async () => {
  await assert.rejects(findPython({ setting: "/missing/python" }), /pirls.pythonPath is "\/missing\/python"/);
  assert.equal(await findPython({ selected: () => Promise.resolve("/missing/python") }), await findPython({}));
});

void test("a relative setting needs a trusted folder", async () => {
  const python = await findPython({});
  const setting = `./${basename(python)}`;
  assert.equal(await findPython({ setting, folder: dirname(python) }), python);
  await assert.rejects(findPython({ setting }));
});

void test("without Python it says what to install", async () => {
  await assert.rejects(findPython({ searchPath: "" }), /Python 3.10 or later. Install/);
});
