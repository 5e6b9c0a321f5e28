// Line diffs with the same hunks as GNU diff's. Long work pauses now and then: drive it with `yield*`.
import { splitAfterNewlines } from '../lines.ts';
import { diffLines, type LineDiffOptions } from './changes.ts';
import { groupHunks, type Hunk } from './hunks.ts';

export { ByteLines, type LineList } from './byte-lines.ts';
export {
  type Alignment,
  alignMinimally,
  alignRest,
  type Change,
  diffByteLines,
  diffLines,
  type LineDiffOptions,
} from './changes.ts';
export {
  formatContextHunk,
  formatNormalHunk,
  formatUnifiedHeader,
  formatUnifiedHunk,
  formatUnifiedLines,
  type HunkStyle,
  lineRange,
} from './formats.ts';
export { addHeadings, groupHunks, type Hunk, type HunkLine, hunkOf, newSide, oldSide, reverseHunk } from './hunks.ts';

/** The hunks that turn one text into another; none where they are equal. */
export function* diffTexts(
  oldText: string,
  newText: string,
  context = 3,
  options: LineDiffOptions = {},
): Generator<undefined, Hunk[]> {
  const [oldLines, newLines] = [oldText, newText].map(splitAfterNewlines);
  return groupHunks(
    oldLines,
    newLines,
    yield* diffLines(oldLines, newLines, { horizon: context, ...options }),
    context,
  );
}
