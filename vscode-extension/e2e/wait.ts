import { setTimeout as pause } from "node:timers/promises";

/** The longest wait for any one condition, in milliseconds. Only a failure takes this long. */
export const PATIENCE = 30_000;

/** Repeat `attempt` until it no longer throws. When patience runs out, its last error is the failure. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await pause(100);
    }
  }
}
