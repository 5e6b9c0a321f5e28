// `assert`, from its polyfill. The polyfill takes `inspect` from `util` as it loads, so util.ts must be imported first.
import './util.ts';
import assert from 'assert/build/assert.js';
import comparisons from 'assert/build/internal/util/comparisons.js';
import { isDeepEqual, isDeepStrictEqual } from './deep-equal.ts';

const { fail } = assert;
for (const variant of [assert, assert.strict]) Object.assign(variant, { fail: (message = 'Failed') => fail(message) });
// The polyfill looks these comparisons up on first use, so ours can still replace them.
Object.assign(comparisons, { isDeepEqual, isDeepStrictEqual });

export { assert };
