import { contentOf, sizeOf } from '../../fs/change-set.ts';
import { NO_BYTES } from '../../text/bytes.ts';
import { decodeForDisplay } from '../../text/codec.ts';
import { diffTexts, formatUnifiedHunk } from '../../text/diff/index.ts';
import { lacksContent, type RecordChange } from './file-changes.ts';

/** Diffs are made on the host's thread, so their size and time are bounded. */
const MAX_BYTES = 2 ** 20;
const MAX_MS = 200;
export const TOO_LARGE = 'The change is too large to show.\n';

export function patchOf({ path, before, after }: RecordChange): string {
  if (lacksContent(after)) return 'The content is no longer kept.\n';
  if (before?.unreadSize !== after?.unreadSize) return "The mounted folder's version was never read.\n";
  if (Math.max(sizeOf(before), sizeOf(after)) > MAX_BYTES) return TOO_LARGE;
  const modeChange =
    before && after && `The mode changed from ${before.mode.toString(8)} to ${after.mode.toString(8)}.\n`;
  return patchBetween(path, before && contentOf(before), after && contentOf(after)) || modeChange || '';
}

/** A missing side stands for a file that does not exist. Equal contents give an empty text. */
export function patchBetween(path: string, before: Uint8Array | undefined, after: Uint8Array | undefined): string {
  const [old, current] = [before ?? NO_BYTES, after ?? NO_BYTES];
  if (Math.max(old.length, current.length) > MAX_BYTES) return TOO_LARGE;
  if (old.includes(0) || current.includes(0)) return 'Binary files differ.\n';
  const deadline = performance.now() + MAX_MS;
  const work = diffTexts(decodeForDisplay(old), decodeForDisplay(current));
  let step = work.next();
  while (!step.done && performance.now() < deadline) step = work.next();
  if (!step.done) return TOO_LARGE;
  const hunks = step.value.map((hunk) => formatUnifiedHunk(hunk)).join('');
  if (hunks) return `--- ${before ? `a${path}` : '/dev/null'}\n+++ ${after ? `b${path}` : '/dev/null'}\n${hunks}`;
  return before && after ? '' : 'The file is empty.\n';
}
