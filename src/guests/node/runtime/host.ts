// The files of this folder run inside QuickJS. These three functions are all that they have of the world outside.
import type { System } from '../worker/system.ts';

declare const syscall: (call: string, bytes?: ArrayBufferLike) => string | ArrayBuffer | undefined;
declare const evaluate: (call: string) => unknown;
declare const promiseState: (promise: object) => [state: 'pending' | 'fulfilled' | 'rejected', result: unknown];

export const peek = promiseState;

const { parse, stringify } = JSON;
const ERROR_CLASSES = new Map(Object.entries({ TypeError, RangeError, SyntaxError }));

export function sys<Name extends keyof System>(
  name: Name,
  ...args: Parameters<System[Name]>
): ReturnType<System[Name]> {
  const last: unknown = args.at(-1);
  const reply =
    last instanceof Uint8Array
      ? syscall(
          stringify([name, ...args.slice(0, -1)]),
          last.buffer.slice(last.byteOffset, last.byteOffset + last.length),
        )
      : syscall(stringify([name, ...args.slice(0, last === undefined ? -1 : undefined)]));
  if (typeof reply !== 'string') return (reply && new Uint8Array(reply)) as ReturnType<System[Name]>;
  const { value, failure } = parse(reply);
  if (!failure) return value;
  const error = new (ERROR_CLASSES.get(failure.kind) ?? Error)(failure.message);
  throw failure.code ? Object.assign(error, { code: failure.code }) : error;
}

export const compile = (source: string, name: string, type: 'global' | 'module'): void =>
  void evaluate(stringify([source, name, type, true]));

/** Gives a script's value, or a module's exports: as a promise where the module awaits. */
export const run = (source: string, name: string, type: 'global' | 'module'): unknown =>
  evaluate(stringify([source, name, type, false]));
