import fc from 'fast-check';
import { expect } from 'vitest';
import { compileRegex, loadRegexEngine } from '../../../src/text/regex/index.ts';
import { property } from '../../support/property.ts';

await loadRegexEngine();

const opening = fc.constantFrom(
  '.*',
  '.+?',
  'a*',
  '[ab]+',
  '[^b]{2,}',
  '(a+)',
  '(\\w*b)',
  '\\b',
  '\\B',
  '^a*',
  'a+b|b*',
  '(?:a*|[ b]+)',
);
const step = fc.constantFrom('a', 'b', 'ab', 'ba', ' ', '\\b', '(b|a )', 'a?', '(?<=ab)', '\\1', '$');
const text = fc.string({ unit: fc.constantFrom('a', 'b', ' '), maxLength: 14 });

property(
  'a pattern that opens with a repeat or a boundary finds what JavaScript finds, from any place',
  [opening, fc.array(step, { maxLength: 3 }), text, fc.nat(14)],
  (first, steps, subject, place) => {
    const source = first + steps.filter((one) => one !== '\\1' || /^\([^?]/.test(first)).join('');
    const from = Math.min(place, subject.length);
    const plain = Object.assign(new RegExp(source, 'g'), { lastIndex: from }).exec(subject);
    const regex = compileRegex(source, { dialect: 'perl' });
    const found = regex.exec(subject, from);
    expect(found && [found.start, ...found.groups]).toEqual(plain && [plain.index, ...plain]);
    expect(regex.test(subject)).toBe(new RegExp(source).test(subject));
  },
  5000,
);
