// Applies one file's hunks to its text, and tells how each fared.
import type { Process, Task } from '../../../kernel/index.ts';
import { type ByteLines, type Hunk, oldSide, reverseHunk } from '../../../text/diff/index.ts';
import { contextOf, Patcher } from '../../../text/patch/index.ts';
import { plural } from '../../../text/sizes.ts';
import type { PatchFlags } from './options.ts';

export interface Placement {
  readonly content: Uint8Array;
  readonly rejects: readonly Hunk[];
  /** Some hunk failed, or needed fuzz or an offset. */
  readonly mismatched: boolean;
  readonly outcome: 'applied' | 'reversed' | 'skipped';
}

const squeezeBlanks = (line: string): string => line.replace(/[ \t]+/g, ' ').replace(/ ?\n?$/, '');
const endsInReturn = (line: string | undefined): boolean | undefined => line?.endsWith('\r\n');

/** Decides on a patch that seems reversed. A question gets its default answer, as it does without a terminal. */
export function decideOnReversal(proc: Process, flags: PatchFlags, finding: string): Placement['outcome'] {
  const say = (text: string): void =>
    proc.stdout.print(flags.quiet && flags.force && !flags.forward ? '' : `${finding}  ${text}\n`);
  if (flags.forward) say('Skipping patch.');
  else if (flags.force) say('Applying it anyway.');
  else if (flags.batch) say(flags.reverse ? 'Ignoring -R.' : 'Assuming -R.');
  else
    say(`${flags.reverse ? 'Ignore' : 'Assume'} -R? [n] \nApply anyway? [n] ${flags.quiet ? '' : '\nSkipping patch.'}`);
  if (flags.forward) return 'skipped';
  if (flags.force) return 'applied';
  return flags.batch ? 'reversed' : 'skipped';
}

export function* placeHunks(
  proc: Process,
  flags: PatchFlags,
  lines: ByteLines,
  hunks: readonly Hunk[],
  mayReverse: boolean,
): Task<Placement> {
  const patcher = new Patcher(lines, flags.ignoreWhitespace ? squeezeBlanks : undefined);
  const rejects: Hunk[] = [];
  let mismatched = false;
  for (const [index, hunk] of hunks.entries()) {
    const mostFuzz = Math.min(flags.fuzz, Math.max(...contextOf(hunk)));
    let start: number | undefined;
    let fuzz = 0;
    for (; fuzz <= mostFuzz; fuzz++) {
      start = yield* patcher.locate(hunk, fuzz);
      if (start !== undefined) break;
      if (index > 0 || !mayReverse || (yield* patcher.locate(reverseHunk(hunk), fuzz)) === undefined) continue;
      const outcome = decideOnReversal(
        proc,
        flags,
        `${flags.reverse ? 'Unreversed' : 'Reversed (or previously applied)'} patch detected!`,
      );
      if (outcome === 'skipped') return { content: lines.bytes, rejects: hunks, mismatched, outcome };
      return { ...(yield* placeHunks(proc, flags, lines, hunks.map(reverseHunk), false)), mismatched: true, outcome };
    }
    const { growth } = patcher;
    const line = (start ?? hunk.oldStart) + growth + 1;
    let news = '';
    if (start !== undefined && patcher.apply(hunk, start)) {
      const { offset } = patcher;
      const details =
        (fuzz > 0 ? ` with fuzz ${fuzz}` : '') + (offset === 0 ? '' : ` (offset ${plural(offset, 'line')})`);
      if (details) news = `succeeded at ${line}${details}`;
    } else {
      rejects.push({ ...hunk, oldStart: hunk.oldStart + growth, newStart: hunk.newStart + growth });
      const ours = endsInReturn(
        lines.slice(Math.max(0, Math.min(hunk.oldStart, lines.length - 1)), hunk.oldStart + 1)[0],
      );
      const theirs = endsInReturn(oldSide(hunk)[0]?.text);
      news = `FAILED at ${line}${ours !== undefined && theirs === !ours ? ' (different line endings)' : ''}`;
    }
    mismatched ||= news !== '';
    if (news && !flags.quiet) proc.stdout.print(`Hunk #${index + 1} ${news}.\n`);
    if (proc.due()) yield;
  }
  return { content: patcher.finish(), rejects, mismatched, outcome: 'applied' };
}
