import { util } from './util.ts';

// It must load after `util` is amended.
import assert from 'assert/build/assert.js';

function isDeepStrictEqual(a: unknown, b: unknown): boolean {
  try {
    assert.deepStrictEqual(a, b, 'not equal');
    return true;
  } catch (error) {
    if (error instanceof assert.AssertionError) return false;
    throw error;
  }
}

Object.assign(util, { isDeepStrictEqual });

export { assert };
