// Times the model view beside Netron in one Chromium, and prints the seconds of each run as JSON.
// Usage: benchmark.ts NETRON REPEATS MODEL LARGE_MODEL
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import type { Browser, Locator } from "playwright-core";
import { classifier, Session } from "./session.ts";
import { eventually } from "./wait.ts";
import type { Workbench } from "./workbench.ts";

const [netron, repeats, model, large] = process.argv.slice(2) as [string, string, string, string];
const LONGEST_MS = 300_000;

/** Playwright's own waiting looks only twice a second. */
async function secondsUntil(start: number, isDone: () => Promise<unknown>): Promise<number> {
  while (!(await isDone().catch(() => false))) {
    if (Date.now() - start > LONGEST_MS) throw new Error("No picture came.");
    await pause(20);
  }
  return (Date.now() - start) / 1000;
}

/** From the moment of the click that `act` makes within `element`'s frame. */
async function secondsAfterClick(element: Locator, act: () => Promise<void>, isDone: () => Promise<unknown>) {
  const click = await element.evaluateHandle(({ ownerDocument }) => {
    const last = { time: 0 };
    ownerDocument.addEventListener("pointerup", () => (last.time = Date.now()), true);
    return last;
  });
  await act();
  return secondsUntil((await click.jsonValue()).time, isDone);
}

async function inView(code: Workbench, name: string): Promise<{ picture: number; layer: number }> {
  const items = code.webview().locator(".item");
  const picture = await secondsAfterClick(code.page.locator("body"), () => code.pickFile(name), () => items.count());
  await code.aside(/OpenVINO: /).waitFor({ timeout: LONGEST_MS });
  await code.webview().getByRole("button", { name: "Close all" }).click();
  const closed = await items.count();
  const group = code.webview().locator(".item.layer > .label .title, .item.run > .label .title").first();
  const layer = await secondsAfterClick(group, () => group.click(), async () => (await items.count()) > closed);
  await code.reset();
  return { picture, layer };
}

async function inNetron(browser: Browser, address: string): Promise<number> {
  const context = await browser.newContext({ viewport: { width: 1600, height: 900 } });
  await context.route((url) => url.origin !== address, (route) => route.abort());
  await context.addCookies([{ name: "consent", value: "1", url: address }]); // or it would wait for a click
  const page = await context.newPage();
  const start = Date.now();
  await page.goto(address, { waitUntil: "commit" });
  const seconds = await secondsUntil(start, () => page.locator("body.default #canvas .node").first().isVisible());
  await context.close();
  return seconds;
}

const runs = Array.from({ length: Number(repeats) }, (_, run) => run);
// A copy for each run, so that nothing is remembered.
const copies = Object.entries({ model, large }).flatMap(([name, file]) =>
  runs.map((run) => [`${name}${run}/inference.json`, fs.readFileSync(file)] as const),
);
const session = new Session();
const peer = spawn(netron, [model, "--host", "127.0.0.1"], { env: { ...process.env, PYTHONUNBUFFERED: "1" } });
let said = "";
for (const stream of [peer.stdout, peer.stderr]) stream.on("data", (chunk) => (said += String(chunk)));
try {
  const address = await eventually(() => new URL(/http:\S+/.exec(said)?.[0] ?? said).origin);
  const code = await session.start({ ...classifier(), ...Object.fromEntries(copies) });
  await code.view(); // which starts the server
  await code.reset();
  const times = [];
  for (const run of runs) {
    times.push({
      model: await inView(code, `model${run}/inference.json`),
      large: await inView(code, `large${run}/inference.json`),
      netron: await inNetron(code.page.context().browser()!, address),
    });
  }
  console.log(JSON.stringify(times));
} finally {
  await Promise.all([peer.kill() && once(peer, "exit"), session.stop()]);
}
