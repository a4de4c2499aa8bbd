import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import { parseRawGrammar, Registry } from "vscode-textmate";

void test("a real program's words get their scopes", async () => {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const grammar = await new Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync("syntaxes/pir.json", "utf8"), "pir.json")),
  }).loadGrammar("source.pir");
  const scopes = new Map<string, string | undefined>();
  for (const line of readFileSync("../examples/model.pir", "utf8").split("\n")) {
    for (const token of grammar!.tokenizeLine(line, null).tokens) {
      scopes.set(line.slice(token.startIndex, token.endIndex), token.scopes.at(-1));
    }
  }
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
