import { asSystemError, type SystemError } from '../../fs/errors.ts';
import type { Session } from '../worker/session.ts';
import type { Descriptors } from './descriptors.ts';
import { ERRNO } from './errno.ts';
import type { Memory } from './memory.ts';

/** What the system calls of a program that Emscripten built work on. */
export interface Program {
  readonly memory: Memory;
  readonly session: Session<unknown>;
  readonly fds: Descriptors;
  /** Whether a call may wait for the engine. */
  readonly waits: boolean;
  /** Takes zeroed pages from the program's own heap. */
  allocatePages(size: number): number;
}

export type Imports = Record<string, (...args: never[]) => unknown>;

/** Thrown through the program's frames to end it. */
class Exit {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

export function exit(status: number): never {
  throw new Exit(status);
}

export const abort = (): never => exit(134);

export async function statusOf(main: () => number | Promise<number>): Promise<number> {
  try {
    return await main();
  } catch (error) {
    if (error instanceof Exit) return error.status;
    throw error;
  }
}

/** Makes each call give 0 for nothing, and a number for a `SystemError`: negative, except in WASI's calls. */
export const withErrno = (calls: Imports, onError?: (error: SystemError) => void): Imports =>
  Object.fromEntries(
    Object.entries(calls).map(([name, call]) => [
      name,
      (...args: never[]) => {
        try {
          return call(...args) ?? 0;
        } catch (error) {
          const failure = asSystemError(error);
          onError?.(failure);
          return ERRNO[failure.code] * (name.startsWith('fd_') ? 1 : -1);
        }
      },
    ]),
  );

/** Supplies every function that a module imports. One that `find` does not know fails when it is called. */
export function linkImports(module: WebAssembly.Module, find: (name: string) => unknown): WebAssembly.Imports {
  const imports: Record<string, Record<string, unknown>> = {};
  for (const { module: space, name, kind } of WebAssembly.Module.imports(module)) {
    const missing = (): never => {
      throw new Error(`the program called ${name}, which this sandbox does not have`);
    };
    imports[space] ??= {};
    imports[space][name] =
      kind === 'global' ? new WebAssembly.Global({ value: 'i32', mutable: true }) : (find(name) ?? missing);
  }
  return imports as WebAssembly.Imports;
}
