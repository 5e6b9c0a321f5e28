import type { FormatInputPathObject } from 'node:path';
import polyfill from 'path-browserify';
import { defineLazily } from '../properties.ts';

const { format } = polyfill;

/** `path`, from its polyfill. `format` is amended to add the dot before an extension, as newer Node does. */
export const path = Object.assign(polyfill, {
  format: (parts: FormatInputPathObject): string => format({ ...parts, ext: parts.ext?.replace(/^(?=[^.])/, '.') }),
  toNamespacedPath: (given: string): string => given,
});

function loadWindowsPaths(): object {
  const win32 = { ...require('path-unified/win32').default, posix: path };
  return Object.assign(win32, { win32 });
}

defineLazily(path, { win32: loadWindowsPaths }, true);
