// Makes the runtime's `natives` out of the functions that the worker gives QuickJS, which take JSON and bytes.
import type { Natives } from '../../protocol.ts';

declare const natives: Natives;
declare const syscall: (call: string, ...buffers: ArrayBufferLike[]) => string | ArrayBuffer | undefined;
declare const evaluate: (call: string) => unknown;

const { parse, stringify } = JSON;
const ERROR_CLASSES = new Map(Object.entries({ TypeError, RangeError, SyntaxError }));

natives.call = (name, given) => {
  const places: number[] = [];
  const buffers: ArrayBufferLike[] = [];
  const args = given.slice(0, given.findLastIndex((arg) => arg !== undefined) + 1).map((arg, place) => {
    if (!(arg instanceof Uint8Array)) return arg;
    places.push(place);
    buffers.push(new Uint8Array(arg).buffer);
    return null;
  });
  const reply = syscall(stringify([name, args, places]), ...buffers);
  if (typeof reply !== 'string') return reply && new Uint8Array(reply);
  const { value, failure } = parse(reply);
  if (!failure) return value;
  const error = new (ERROR_CLASSES.get(failure.kind) ?? Error)(failure.message);
  throw failure.code ? Object.assign(error, { code: failure.code }) : error;
};

natives.evaluate = (source, name) => evaluate(stringify([source, name]));
