// Declares the tests that share one VS Code.
import path from "node:path";
import { after, test } from "node:test";
import { ROOT, type Session } from "./session.ts";
import type { Workbench } from "./workbench.ts";

/**
 * Each test starts with nothing open, and needs no other to have run.
 * A failure leaves a picture in build/e2e. It may also leave drafts and changed files, so the next test starts anew.
 */
export function scenariosIn(session: Session, start: () => Promise<Workbench>) {
  let workbench: Workbench | undefined;
  after(() => session.stop());

  return (name: string, steps: () => Promise<void>): void =>
    void test(name, async () => {
      try {
        workbench ??= await start();
        await workbench.reset();
        await steps();
      } catch (error) {
        // The page may be what failed, and then the first error matters more than the picture.
        await workbench?.page.screenshot({ path: path.join(ROOT, "build/e2e", `${name}.png`) }).catch(() => undefined);
        workbench = undefined;
        await session.stop();
        throw error;
      }
    });
}
