import fc from 'fast-check';
import { expect } from 'vitest';
import { conflictsOf, mergeTexts, resolve } from '../../../web/files/merge.ts';
import { property, soupOf } from '../../support/property.ts';

const text = soupOf(['a', 'b', 'word ', '\n', '\n', '\r\n', '😀']);

property('a change on one side, or the same on both, is taken whole', [text, text], (base, changed) => {
  for (const merged of [mergeTexts(base, changed, base), mergeTexts(base, changed, changed)])
    expect([resolve(merged, []), conflictsOf(merged)]).toEqual([changed, []]);
});

const fates = fc.array(
  fc.tuple(fc.constantFrom('keep', 'keep', 'keep', 'edit', 'add', 'remove'), fc.constantFrom('mine', 'theirs')),
  { minLength: 1, maxLength: 12 },
);
const linesOf = (all, sides, between = []) =>
  all
    .flatMap(([fate, side], i) => {
      const line = `line number ${i}`;
      const changed = { keep: [line], edit: [`${line} ${side}`], add: [line, `added ${side} ${i}`], remove: [] }[fate];
      return [...(sides.includes(side) ? changed : [line]), ...between.map((more) => more.repeat(i + 9))];
    })
    .join('\n');

property('changes that are apart merge', [fates], (all) => {
  const version = (...sides) => linesOf(all, sides, ['-', '=']);
  const merged = mergeTexts(version(), version('mine'), version('theirs'));
  expect([resolve(merged, []), conflictsOf(merged)]).toEqual([version('mine', 'theirs'), []]);
});

property('keeping both loses no new line of either side', [text, text, text], (base, mine, theirs) => {
  const kept = resolve(mergeTexts(base, mine, theirs), ['theirs', 'mine']).split('\n');
  const added = `${mine}\n${theirs}`.split('\n').filter((line) => !base.split('\n').includes(line));
  expect(added.filter((line) => !kept.includes(line))).toEqual([]);
});
