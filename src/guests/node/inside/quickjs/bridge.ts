// Makes `natives` out of the functions that the worker gives QuickJS. worker/quickjs-engine.ts has the other end.
import { crossesAsText, type Natives, TEXT_REPLY } from '../../protocol.ts';

declare const natives: Natives;
declare const callWorker: (call: string, ...apart: (string | ArrayBufferLike)[]) => string | ArrayBuffer | undefined;
declare const evaluate: (call: string) => unknown;

const { parse, stringify } = JSON;
const ERROR_CLASSES = new Map(Object.entries({ TypeError, RangeError, SyntaxError }));
/** Shorter text costs less as JSON than as an argument of its own. */
const LONG_TEXT = 200;

function bufferOf(bytes: Uint8Array): ArrayBufferLike {
  const { buffer } = bytes;
  return buffer instanceof ArrayBuffer && bytes.length === buffer.byteLength ? buffer : new Uint8Array(bytes).buffer;
}

function resultOf(reply: string | ArrayBuffer): unknown {
  if (typeof reply !== 'string') return new Uint8Array(reply);
  if (reply[0] === TEXT_REPLY) return reply.slice(1);
  const { value, failure } = parse(reply);
  if (!failure) return value;
  const error = new (ERROR_CLASSES.get(failure.kind) ?? Error)(failure.message);
  throw failure.code ? Object.assign(error, { code: failure.code }) : error;
}

// The call is JSON: `[name, ...arguments]`. A letter for each argument goes before it, and says whether that argument
// is in the JSON (j), or follows it as text (t) or as bytes (b).
natives.call = (name, args) => {
  const call: unknown[] = [name];
  const apart: (string | ArrayBufferLike)[] = [];
  let letters = '';
  let count = args.length;
  while (count > 0 && args[count - 1] === undefined) count--;
  for (let index = 0; index < count; index++) {
    const arg = args[index];
    if (typeof arg === 'string' && arg.length > LONG_TEXT && crossesAsText(arg)) {
      letters += 't';
      apart.push(arg);
    } else if (typeof arg === 'object' && arg instanceof Uint8Array) {
      letters += 'b';
      apart.push(bufferOf(arg));
    } else {
      letters += 'j';
      call.push(arg);
    }
  }
  const text = letters + stringify(call);
  const reply = apart.length === 0 ? callWorker(text) : callWorker(text, ...apart);
  return reply === undefined ? undefined : resultOf(reply);
};

natives.evaluate = (source, name) => evaluate(stringify([source, name]));
