import { expect, test } from 'vitest';
import { decode, encode } from '../../src/text/codec.ts';

test.each([0, 1, 29, 30, 31, 300, 5000])('long text with %i ASCII bytes between other characters', (gap) => {
  const text = ['é', '€€€€€€€€€€€€€', '😀'.repeat(9), '\ufeff'].join('x'.repeat(gap)).repeat(100);
  // Each offset aligns the bytes differently, and the first call tells the codec to expect such text.
  for (let offset = 0; offset < 5; offset++) {
    expect(decode(encode('-'.repeat(offset) + text).subarray(offset))).toBe(text);
  }
  expect(decode(encode(`${text}\udcff${text}`))).toBe(`${text}\udcff${text}`);
});
