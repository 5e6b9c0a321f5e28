// What becomes of errors and rejections that a program does not handle.
import { inspect } from 'node-inspect-extracted';
import { codedError } from './errors.ts';
import { sys } from './natives.ts';
import { process } from './process.ts';

const rejections = new Map<object, unknown>();

/** Takes what nothing else has handled. A worker thread puts a function here that tells its parent. */
export const lastResort = {
  report(error: unknown): void {
    sys('write', 2, `${error instanceof Error ? '' : 'Uncaught '}${inspect(error)}\n`);
  },
};

export function onRejection(promise: object, reason: unknown, isHandled: boolean): void {
  if (isHandled) rejections.delete(promise);
  else rejections.set(promise, reason);
}

export function onUncaught(error: unknown): void {
  // The worker reports a lack of memory itself, and names the limit.
  if (error instanceof Error && error.name === 'InternalError' && error.message === 'out of memory') throw error;
  let fatal: unknown = error;
  try {
    process.emit('uncaughtExceptionMonitor', error, 'uncaughtException');
    if (process.emit('uncaughtException', error, 'uncaughtException')) return;
  } catch (another) {
    fatal = another;
  }
  lastResort.report(fatal);
  process.exit(fatal === error ? 1 : 7);
}

/** Reports the oldest unhandled rejection, and says whether there was any. Throws it if the program has no listener. */
export function reportRejection(): boolean {
  for (const [promise, reason] of rejections) {
    rejections.delete(promise);
    if (process.emit('unhandledRejection', reason, promise)) return true;
    const message = `A promise was rejected with the reason ${inspect(reason)}, and nothing handled that.`;
    throw reason instanceof Error ? reason : codedError('ERR_UNHANDLED_REJECTION', message);
  }
  return false;
}
