// isomorphic-git, in a download of its own.
import { Buffer as BufferShim } from 'buffer/index.js';
import * as library from 'isomorphic-git';

export type Library = typeof library;

const globals: { Buffer?: unknown } = globalThis;
let users = 0;

/** The library needs a global `Buffer`. Other code takes that for a sign of Node, so it exists only meanwhile. */
export async function withLibrary<Result>(use: (git: Library) => Promise<Result>): Promise<Result> {
  globals.Buffer ??= BufferShim;
  users++;
  try {
    return await use(library);
  } finally {
    if (--users === 0 && globals.Buffer === BufferShim) delete globals.Buffer;
  }
}
