import { memoize } from '../cache.ts';
import { mapPieces } from '../characters.ts';
import { ExtendedGlob } from './extended.ts';
import type { Glob } from './matcher.ts';
import { type GlobOptions, parseGlob } from './parse.ts';
import { PlainGlob } from './plain.ts';

export { GlobList } from './list.ts';
export type { Glob, GlobOptions };

const compilers = [0, 1, 2, 3].map((bits) =>
  memoize((pattern): Glob => {
    const nodes = parseGlob(pattern, { extended: (bits & 1) > 0, ignoreCase: (bits & 2) > 0 });
    return nodes.some((node) => node.kind === 'group') ? new ExtendedGlob(nodes) : new PlainGlob(nodes);
  }),
);

/** Compiles a shell pattern, in which a backslash makes the next character literal. */
export const compileGlob = (pattern: string, options?: GlobOptions): Glob =>
  compilers[(options?.extended ? 1 : 0) | (options?.ignoreCase ? 2 : 0)](pattern);

const SPECIAL = /[\\*?[\]()|!@+^-]/g;

const escapePiece = (text: string): string => text.replace(SPECIAL, '\\$&');

/** A pattern that matches just this text. */
export const escapeGlob = (text: string): string => mapPieces(text, escapePiece);
