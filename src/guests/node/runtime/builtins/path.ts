import type { FormatInputPathObject } from 'node:path';
import port from 'path-browserify';

const { format } = port;

/** The port is older than the rule that an extension needs no dot. */
export const path = Object.assign(port, {
  format: (parts: FormatInputPathObject): string => format({ ...parts, ext: parts.ext?.replace(/^(?=[^.])/, '.') }),
});
