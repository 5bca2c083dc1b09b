// Checks a task's result where the application keeps it.

import { deepStrictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';

const SAVE_LIMIT_MS = 20_000;

/** While a task is recorded, its checks are off. While it is replayed, the first one sets off the replay. */
export const checking = { isOn: true, before: undefined };

/** Waits for `read` to give the expected value, since an application may save after it has answered. */
export async function stored(read, expected) {
  if (!checking.isOn) return undefined;
  await checking.before?.();
  const deadline = Date.now() + SAVE_LIMIT_MS;
  for (;;) {
    try {
      return deepStrictEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(200);
  }
}
