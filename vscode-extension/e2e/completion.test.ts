import assert from "node:assert/strict";
import { scenariosIn } from "./scenario.ts";
import { Session } from "./session.ts";
import type { Workbench } from "./workbench.ts";

const MODEL = `// pir version=4
{
    (%x) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2,3]} : () -> tensor<2x3xf32>
    // first
    // second
}
`;

const session = new Session();
let code: Workbench;

const scenario = scenariosIn(session, async () => {
  code = await session.start({ "model.pir": MODEL });
  return code;
});

scenario("completion writes Paddle's default, or a field that is an error until it is filled in", async () => {
  const editor = await code.open("model.pir");
  await editor.hover("data", /An input of the model.*%x: tensor<2x3xf32>.*1\.data/s);
  for (const [line, op] of [["// first", "softmax"], ["// second", "fetch"]] as const) {
    await editor.replace(line, `pd_op.${op}`);
    await code.page.keyboard.press("Control+Space");
    await code.page.locator(".suggest-widget .monaco-list-row.focused", { hasText: `pd_op.${op}` }).waitFor();
    await code.page.keyboard.press("Enter");
    await editor.element.locator(".view-line", { hasText: `"pd_op.${op}"` }).waitFor();
    await code.page.keyboard.press("Escape");
  }
  const text = await editor.text();
  assert.match(text, /"pd_op\.softmax" \(%x\) \{axis:-1\}/);
  assert.match(text, /\{col:<#AttrNull>,name:<#AttrNull>\}/);
  await editor.errors.first().waitFor();
  await editor.replace("col:<#AttrNull>,name:<#AttrNull>", 'col:0,name:"out"');
  await editor.errors.first().waitFor({ state: "detached" });
});
