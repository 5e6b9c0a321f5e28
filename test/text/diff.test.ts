import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode } from '../../src/text/codec.ts';
import {
  ByteLines,
  diffLines,
  diffTexts,
  formatContextHunk,
  formatNormalHunk,
  formatUnifiedHunk,
} from '../../src/text/diff/index.ts';
import { Patcher, parsePatch, reversePatch } from '../../src/text/patch/index.ts';

function finish(generator) {
  for (;;) {
    const { done, value } = generator.next();
    if (done) return value;
  }
}

function applyPatch(text, { hunks }) {
  const patcher = new Patcher(finish(ByteLines.of(encode(text))));
  for (const hunk of hunks) expect(patcher.apply(hunk, finish(patcher.locate(hunk, 0)))).toBe(true);
  return decode(patcher.finish());
}

const texts = fc
  .array(fc.constantFrom('a\n', 'b\n', '\n', '-- c\r\n', 'é'), { maxLength: 40, size: 'max' })
  .map((lines) => lines.join(''));

test.each([
  ['unified', formatUnifiedHunk, 3],
  ['unified, without context', formatUnifiedHunk, 0],
  ['context', formatContextHunk, 2],
  ['normal', formatNormalHunk, 0],
])('a diff applies in both directions: %s', (_, format, context) => {
  const roundTrip = fc.property(texts, texts, (before, after) => {
    fc.pre(before !== after);
    const hunks = finish(diffTexts(before, after, context));
    const [patch] = finish(parsePatch(hunks.map((hunk) => format(hunk)).join('')));
    expect(applyPatch(before, patch)).toBe(after);
    expect(applyPatch(after, reversePatch(patch))).toBe(before);
  });
  fc.assert(roundTrip, { seed: 1, numRuns: 300 });
});

test('a hard diff pauses', () => {
  const lines = Array.from({ length: 2000 }, (_, i) => `${i}\n`);
  expect([...diffLines(lines, lines.toReversed())].length).toBeGreaterThan(50);
});
