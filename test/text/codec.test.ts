import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode } from '../../src/text/codec.ts';
import { property } from '../support/property.ts';

test.each([0, 1, 29, 30, 31, 300, 5000])('long text with %i ASCII bytes between other characters', (gap) => {
  const text = ['é', '€€€€€€€€€€€€€', '😀'.repeat(9), '\ufeff'].join('x'.repeat(gap)).repeat(100);
  // Each offset aligns the bytes differently, and the first call tells the codec to expect such text.
  for (let offset = 0; offset < 5; offset++) {
    expect(decode(encode('-'.repeat(offset) + text).subarray(offset))).toBe(text);
  }
  expect(decode(encode(`${text}\udcff${text}`))).toBe(`${text}\udcff${text}`);
});

const textLike = fc.array(
  fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.string({ unit: 'binary' }).map(Buffer.from),
    fc.nat(3000).map((n) => Buffer.alloc(n, 'a')),
  ),
);

property('the codec round-trips any bytes', [textLike.map((pieces) => Buffer.concat(pieces))], (bytes) => {
  expect(Buffer.from(encode(decode(bytes))).equals(bytes)).toBe(true);
});
