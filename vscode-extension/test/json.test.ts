import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { indent } from "../src/indent";
import { isPir } from "../src/sniff";

const model = readFileSync("../examples/model.json", "utf8");

void test("only a program is PIR", () => {
  for (const text of [model, "\ufeff" + indent(model), model.slice(0, 200)]) assert.ok(isPir(text, text));
  for (const text of ["", '{"program": "a.js"}', `{"held": ${model}}`, `[${model}]`]) assert.ok(!isPir(text, text));
});

void test("indenting changes only spaces", () => {
  assert.deepEqual(JSON.parse(indent(model)), JSON.parse(model));
  assert.equal(indent('{"a,{":[9223372036854775807,1.0]}'), '{\n  "a,{": [9223372036854775807,1.0]\n}');
});
