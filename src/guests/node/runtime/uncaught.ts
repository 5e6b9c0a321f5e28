// What becomes of errors and rejections that a program does not handle.
import { inspect } from 'node-inspect-extracted';
import { codedError } from './errors.ts';
import { sys } from './host.ts';
import { process } from './process.ts';

const rejections = new Map<object, unknown>();
/** Modules have been loaded since rejections were last looked at. */
let isImporting = false;

export function noteImport(): void {
  isImporting = true;
}

export function onRejection(promise: object, reason: unknown, isHandled: boolean): void {
  if (!isHandled) rejections.set(promise, reason);
  else if (isImporting) forgetRejection(reason);
  else rejections.delete(promise);
}

/** For a module's failure, which QuickJS both hands to the importer and leaves in a promise of its own. */
export function forgetRejection(error: unknown): void {
  for (const [promise, reason] of rejections) if (reason === error) rejections.delete(promise);
}

export function onUncaught(error: unknown): void {
  // The worker tells of this one, and names the limit.
  if (error instanceof Error && error.name === 'InternalError' && error.message === 'out of memory') throw error;
  let fatal: unknown = error;
  try {
    if (process.emit('uncaughtException', error, 'uncaughtException')) return;
  } catch (another) {
    fatal = another;
  }
  sys('write', 2, `${fatal instanceof Error ? '' : 'Uncaught '}${inspect(fatal)}\n`);
  process.exit(fatal === error ? 1 : 7);
}

/** Reports one, and says whether there was one. */
export function reportRejection(): boolean {
  isImporting = false;
  for (const [promise, reason] of rejections) {
    rejections.delete(promise);
    if (process.emit('unhandledRejection', reason, promise)) return true;
    const message = `A promise was rejected with the reason ${inspect(reason)}, and nothing handled that.`;
    throw reason instanceof Error ? reason : codedError('ERR_UNHANDLED_REJECTION', message);
  }
  return false;
}
