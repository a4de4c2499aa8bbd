import assert from "node:assert/strict";
import { test } from "node:test";
import { graphPage } from "../src/graphPage";

void test("a label stays text, and only the page's own script may run", async () => {
  const page = await graphPage('digraph { op1 [id=op1, label="</svg><script>a()</script> 输入🙂"] }');
  assert.match(page, /<g id="op1" class="node">/);
  assert.match(page, /&lt;\/svg&gt;&lt;script&gt;a\(\)&lt;\/script&gt; 输入🙂/);
  const nonce = /default-src 'none';.* script-src 'nonce-([^']+)'"/.exec(page)?.[1];
  assert.deepEqual(page.match(/<script[^>]*>/g), [`<script nonce="${nonce}">`]);
});
