import type { FormatInputPathObject } from 'node:path';
import port from 'path-browserify';
import { defineLazily } from '../host.ts';

const { format } = port;

/** The port is older than the rule that an extension needs no dot. */
export const path = Object.assign(port, {
  format: (parts: FormatInputPathObject): string => format({ ...parts, ext: parts.ext?.replace(/^(?=[^.])/, '.') }),
  toNamespacedPath: (given: string): string => given,
});

function loadWindowsPaths(): object {
  const win32 = { ...require('path-unified/win32').default, posix: path };
  return Object.assign(win32, { win32 });
}

defineLazily(path, { win32: loadWindowsPaths }, true);
