import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import { parseRawGrammar, Registry } from "vscode-textmate";

/** The innermost scope of each token. */
async function scopesOf(text: string): Promise<Map<string, string | undefined>> {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const grammar = await new Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync("syntaxes/pir.json", "utf8"), "pir.json")),
  }).loadGrammar("source.pir");
  const scopes = new Map<string, string | undefined>();
  for (const line of text.split("\n")) {
    for (const token of grammar!.tokenizeLine(line, null).tokens) {
      scopes.set(line.slice(token.startIndex, token.endIndex), token.scopes.at(-1));
    }
  }
  return scopes;
}

void test("a real program's words get their scopes", async () => {
  const scopes = await scopesOf(readFileSync("../examples/model.pir", "utf8"));
  const expected = {
    '"pd_op.matmul"': "entity.name.function.pir",
    '"/Linear/"': "string.quoted.double.pir",
    "%arg_0": "variable.other.pir",
    "-1x3x": "constant.numeric.pir",
    f32: "support.type.pir",
    transpose_x: "entity.other.attribute-name.pir",
    else: "keyword.control.pir",
  };
  for (const [word, scope] of Object.entries(expected)) assert.equal(scopes.get(word), scope, word);
});

for (const prose of [
  'It is 50% slower, or else "index" 3 is true: see https://example.org/a',
  "I0102 08:15:00.000123  4242 pir_interpreter.cc:1700] New Executor is Running ...",
  "41: ===------===",
  "Note: b is 2",
]) {
  void test(`prose stays plain: ${prose}`, async () => {
    assert.deepEqual([...(await scopesOf(prose))], [[prose, "source.pir"]]);
  });
}

void test("in a log, banners and ops stand out and prefixes do not", async () => {
  const prefix = "I0102 08:15:00.000123  4242 pir_interpreter.cc:1700] ";
  const banner = "IRPrinting on builtin.module after my_pass pass";
  const scopes = await scopesOf(`41:    ${banner}\n${prefix}(%0) = "pd_op.exp" (%1) {\n  axis:1}\n  : () -> tensor<2xf32>`);
  assert.equal(scopes.get(banner), "markup.heading.pir");
  assert.equal(scopes.get(prefix), "source.pir");
  assert.equal(scopes.get('"pd_op.exp"'), "entity.name.function.pir");
  assert.equal(scopes.get("axis"), "entity.other.attribute-name.pir");
  assert.equal(scopes.get("f32"), "support.type.pir");
});

void test("a constant by itself, as hover shows it, is not prose", async () => {
  const scopes = await scopesOf("float32\n[-1, 3]");
  assert.equal(scopes.get("float32"), "support.type.pir");
  assert.equal(scopes.get("-1"), "constant.numeric.pir");
});
