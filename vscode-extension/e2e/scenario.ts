// Declares the tests that share one VS Code.
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "./session.ts";
import type { Workbench } from "./workbench.ts";

/**
 * Each test starts with nothing open, and leaves a picture in build/e2e if it fails.
 * VS Code moves the focus at its own pace, so a failure is reported and the test gets one more try.
 */
export function scenariosIn(workbench: () => Workbench) {
  return (name: string, steps: () => Promise<void>): void =>
    void test(name, async (context) => {
      const attempt = () => workbench().reset().then(steps);
      try {
        await attempt();
      } catch (error) {
        await workbench().page.screenshot({ path: path.join(ROOT, "build/e2e", `${name}.png`) });
        context.diagnostic(`The first try failed: ${String(error)}`);
        await attempt();
      }
    });
}
