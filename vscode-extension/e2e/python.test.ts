// Which Python runs, in a workspace that is not trusted.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { scenariosIn } from "./scenario.ts";
import { BarePython, example, Session } from "./session.ts";
import type { Workbench } from "./workbench.ts";

const session = new Session();
let planted: BarePython;
let code: Workbench;

const scenario = scenariosIn(session, async () => {
  planted = new BarePython(session.file("tools"));
  session.isTrusted = false;
  session.configure({ "security.workspace.trust.startupPrompt": "never" });
  code = await session.start({
    "broken.pir": example("model.pir").replace("(%3, %0)", "(%3, %missing)"),
    ".vscode/settings.json": JSON.stringify({ "pirls.pythonPath": planted.executable }),
  });
  return code;
});

/** A Python that gives its version as 3.8 to the code after `-c`. */
function oldPython(): string {
  const file = path.join(session.scratch, "python3.8");
  const pretence = "import sys; sys.version_info = (3, 8, 10); exec(sys.argv[-1])";
  fs.writeFileSync(file, `#!/bin/sh\nexec '${session.python.executable}' -c '${pretence}' "$@"\n`, { mode: 0o755 });
  return file;
}

scenario("an untrusted workspace is checked, but not by the Python that it names", async () => {
  await code.statusBar("Restricted Mode").waitFor();
  const editor = await code.open("broken.pir");
  await editor.errors.waitFor();
  assert.notEqual(session.python.starts, 0);
  assert.equal(planted.starts, 0);
});

scenario("a Python that is too old is reported until the setting is mended", async () => {
  const editor = await code.open("broken.pir");
  session.configure({ "pirls.pythonPath": oldPython() });
  const complaint = code.notification(/python3\.8.*Python 3\.10 or later/);
  await complaint.waitFor();
  await code.languageStatus(/PIR: stopped.*Python 3\.10 or later/s);
  await complaint.getByText("Open Settings").click();
  await code.page.locator('.settings-editor [data-key="pirls.pythonPath"]').waitFor();
  session.configure({ "pirls.pythonPath": "" });
  await complaint.waitFor({ state: "detached" });
  await code.page.keyboard.press("Escape");
  await code.open("broken.pir");
  await editor.errors.waitFor();
  await code.languageStatus(/PIR: checked for Paddle/);
});

scenario("a server that ends at once is shown as stopped", async () => {
  const file = path.join(session.scratch, "failing");
  const script = `#!/bin/sh\ncase "$*" in *launch.py) exit 1;; esac\nexec '${session.python.executable}' "$@"\n`;
  fs.writeFileSync(file, script, { mode: 0o755 });
  await code.open("broken.pir");
  session.configure({ "pirls.pythonPath": file });
  await code.languageStatus(/PIR: stopped/);
  session.configure({ "pirls.pythonPath": "" });
  await code.languageStatus(/PIR: checked for Paddle/);
});
