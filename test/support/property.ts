import fc from 'fast-check';
import { test } from 'vitest';

/** With FUZZ_MINUTES, each property runs that long on a fresh seed. */
const fuzzMs = Number(process.env.FUZZ_MINUTES ?? 0) * 60_000;

export function property(name, arbitraries, check, numRuns = 300) {
  const settings = fuzzMs ? { numRuns: 1e9, interruptAfterTimeLimit: fuzzMs } : { numRuns, seed: 20_261_225 };
  test(
    name,
    () =>
      fc.assert(
        fc.asyncProperty(...arbitraries, async (...args) => void (await check(...args))),
        settings,
      ),
    fuzzMs + 120_000,
  );
}

/** Texts made of a language's own pieces, which get much deeper into its parser than random characters do. */
export const soupOf = (pieces, maxLength = 25) =>
  fc
    .array(
      fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: 'binary', maxLength: 2 })),
      { maxLength, size: 'max' },
    )
    .map((all) => all.join(''));

/** Bytes with a few of them changed, and perhaps cut short. */
export const damageTo = (bytes) =>
  fc
    .tuple(fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { maxLength: 4 }), fc.nat(bytes.length * 3))
    .map(([edits, length]) => {
      const damaged = Uint8Array.from(bytes);
      for (const [at, byte] of edits) damaged[at] = byte;
      return damaged.slice(0, length);
    });
