import { asSystemError } from '../../fs/errors.ts';
import type { GuestProcess } from '../system/process.ts';
import type { Steps } from '../system/steps.ts';
import { ERRNO } from './errno.ts';
import type { ProgramMemory } from './memory.ts';

/** What the system calls of a C program work on. */
export interface CProgram {
  readonly memory: ProgramMemory;
  readonly proc: GuestProcess;
  /** Takes pages from the program's own heap, and gives their address or 0. Without this, `mmap` fails. */
  allocatePages?(size: number): number;
  /**
   * Runs the program's handlers for pending signals. Called after each system call. Missing if the program catches
   * none.
   */
  handleSignals?(): Steps;
  /** Which writes may be joined: see `GuestConnection.gather`. Without this, none are. */
  readonly gathers?: 'streams' | 'all';
}

/**
 * WebAssembly imports by name. With JSPI, those that can wait are wrapper objects and cannot be called from JavaScript.
 */
export type Imports = Record<string, unknown>;

/**
 * System calls before `importsOf` wraps them. Each gives its result, or `undefined` for 0, and throws `SystemError`.
 */
export type SystemCalls = Record<string, (...args: never[]) => Steps<unknown>>;

/** Thrown through the program's frames to end it. */
export class ProgramExit {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

export function exit(status: number): never {
  throw new ProgramExit(status);
}

export const abort = (): never => exit(134);

export async function statusOf(main: () => number | Promise<number>): Promise<number> {
  try {
    return await main();
  } catch (error) {
    if (error instanceof ProgramExit) return error.status;
    throw error;
  }
}

const explained = new WeakMap<GuestProcess, Set<string>>();

/**
 * Gives the errno for an error. If the error has a reason that the number cannot express, prints that once for each
 * run.
 */
export function errorNumberOf(proc: GuestProcess, error: unknown): number {
  const { code, path, message, hasOwnReason } = asSystemError(error);
  const told = explained.get(proc) ?? new Set();
  if (hasOwnReason && !told.has(message)) proc.kernel.post('warn', path ? `${path}: ${message}` : message);
  if (hasOwnReason) explained.set(proc, told.add(message));
  return ERRNO[code];
}

/** Makes imports of system calls. Linux's calls give an error as a negative number, and WASI's as a positive one. */
export function importsOf(program: CProgram, convention: 'linux' | 'wasi', calls: SystemCalls): Imports {
  const { proc, memory } = program;
  const wrap = (call: SystemCalls[string]) =>
    function* (...args: never[]): Steps<unknown> {
      let result: unknown;
      memory.refresh();
      try {
        result = (yield* call(...args)) ?? 0;
      } catch (error) {
        const errno = errorNumberOf(proc, error);
        result = convention === 'linux' ? -errno : errno;
      }
      if (proc.kernel.hasSignals && program.handleSignals) yield* program.handleSignals();
      return result;
    };
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, proc.kernel.importOf(wrap(call))]));
}

export const missingImport = (name: string): (() => never) =>
  function missing() {
    throw new Error(`the program called ${name}, which this sandbox does not have`);
  };

/** Supplies every function that a module imports. One that `find` does not know fails when it is called. */
export function linkImports(module: WebAssembly.Module, find: (name: string) => unknown): WebAssembly.Imports {
  const imports: Record<string, Record<string, unknown>> = {};
  for (const { module: space, name, kind } of WebAssembly.Module.imports(module)) {
    imports[space] ??= {};
    imports[space][name] =
      kind === 'global' ? new WebAssembly.Global({ value: 'i32', mutable: true }) : (find(name) ?? missingImport(name));
  }
  return imports as WebAssembly.Imports;
}
