import { contentOf, sizeOf } from '../../fs/change-set.ts';
import { decodeForDisplay } from '../../text/codec.ts';
import { diffTexts, formatUnifiedHunk } from '../../text/diff/index.ts';
import type { RecordChange } from './file-changes.ts';

/** Diffs are made on the host's thread, so their size and time are bounded. */
const MAX_BYTES = 2 ** 20;
const MAX_MS = 200;
const TOO_LARGE = 'The change is too large to show.\n';

export function patchOf({ path, before, after }: RecordChange): string {
  if (Math.max(sizeOf(before), sizeOf(after)) > MAX_BYTES) return TOO_LARGE;
  const [old, current] = [contentOf(before), contentOf(after)];
  if (old.includes(0) || current.includes(0)) return 'Binary files differ.\n';
  const deadline = performance.now() + MAX_MS;
  const work = diffTexts(decodeForDisplay(old), decodeForDisplay(current));
  let step = work.next();
  while (!step.done && performance.now() < deadline) step = work.next();
  if (!step.done) return TOO_LARGE;
  const hunks = step.value.map((hunk) => formatUnifiedHunk(hunk)).join('');
  if (hunks) return `--- ${before ? `a${path}` : '/dev/null'}\n+++ ${after ? `b${path}` : '/dev/null'}\n${hunks}`;
  return before && after
    ? `The mode changed from ${before.mode.toString(8)} to ${after.mode.toString(8)}.\n`
    : 'The file is empty.\n';
}
