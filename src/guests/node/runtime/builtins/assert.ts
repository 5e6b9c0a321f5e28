// The port takes `inspect` from `util` as it loads, so `util` is amended first.
import './util.ts';
import assert from 'assert/build/assert.js';
import { util } from './util.ts';

function isDeepStrictEqual(a: unknown, b: unknown): boolean {
  try {
    assert.deepStrictEqual(a, b, 'not equal');
    return true;
  } catch (error) {
    if (error instanceof assert.AssertionError) return false;
    throw error;
  }
}

const { fail } = assert;
for (const variant of [assert, assert.strict]) Object.assign(variant, { fail: (message = 'Failed') => fail(message) });
Object.assign(util, { isDeepStrictEqual });

export { assert };
