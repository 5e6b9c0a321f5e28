// The port takes `inspect` from `util` as it loads, so `util` is amended first.
import './util.ts';
import assert from 'assert/build/assert.js';
import comparisons from 'assert/build/internal/util/comparisons.js';
import { isDeepEqual, isDeepStrictEqual } from './deep-equal.ts';

const { fail } = assert;
for (const variant of [assert, assert.strict]) Object.assign(variant, { fail: (message = 'Failed') => fail(message) });
// The port looks these up on first use.
Object.assign(comparisons, { isDeepEqual, isDeepStrictEqual });

export { assert };
