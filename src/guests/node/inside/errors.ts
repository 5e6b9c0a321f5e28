import { NEEDS_WEBCONTAINER } from '../protocol.ts';

export type CodedError = Error & { code?: string };

/** Linux's numbers, and libuv's text where it is not the C library's. */
export const SYSTEM_ERRORS: Readonly<Record<string, readonly [number, string?]>> = {
  EPERM: [1],
  ENOENT: [2],
  ESRCH: [3],
  EBADF: [9],
  EAGAIN: [11],
  EACCES: [13],
  EEXIST: [17, 'file already exists'],
  EXDEV: [18],
  ENOTDIR: [20],
  EISDIR: [21, 'illegal operation on a directory'],
  EINVAL: [22],
  EMFILE: [24],
  ENOSPC: [28],
  EPIPE: [32],
  ENAMETOOLONG: [36, 'name too long'],
  ENOTEMPTY: [39],
  ELOOP: [40, 'too many symbolic links encountered'],
  EADDRINUSE: [98],
  EADDRNOTAVAIL: [99, 'address not available'],
  ENETUNREACH: [101],
  ECONNRESET: [104],
  ENOBUFS: [105],
  ETIMEDOUT: [110],
  ECONNREFUSED: [111],
};

export const errnoOf = (code: string): number => -(SYSTEM_ERRORS[code]?.[0] ?? 5);

export const codedError = (code: string, message: string, kind: ErrorConstructor = Error): CodedError =>
  Object.assign(new kind(message), { code });

export const streamError = (syscall: string, { code = 'EIO' }: CodedError): Error =>
  Object.assign(codedError(code, `${syscall} ${code}`), { errno: errnoOf(code), syscall });

/** Whether the program has asked for anything that the local node lacks. */
export let hasMissedFeature = false;

export function unavailable(what: string): CodedError {
  hasMissedFeature = true;
  return codedError('ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', `${what} ${NEEDS_WEBCONTAINER}`);
}

export function checkType(isValid: boolean, name: string, type: string, value: unknown): asserts isValid {
  if (isValid) return;
  const received = value === undefined || value === null ? value : `type ${typeof value}`;
  throw codedError(
    'ERR_INVALID_ARG_TYPE',
    `The "${name}" argument must be of type ${type}. Received ${received}`,
    TypeError,
  );
}

/** Adds functions that say why they cannot work, in the place of "not a function". */
export const withMissing = <Module extends object>(name: string, module: Module, missing: string): Module =>
  Object.assign(
    module,
    ...missing.split(/\s+/).map((member) => ({
      // It may be called with `new`, or be extended, so it can be neither a method nor an arrow.
      [member]: function missingMember() {
        throw unavailable(`${name}.${member}`);
      },
    })),
  );

export const abortError = (signal?: AbortSignal): Error =>
  Object.assign(new Error('The operation was aborted', { cause: signal?.reason }), {
    code: 'ABORT_ERR',
    name: 'AbortError',
  });

/** Calls back when the signal aborts, or soon if it has. Gives the function that stops listening. */
export function onAbort(signal: AbortSignal | null | undefined, callback: () => void): () => void {
  if (signal?.aborted) queueMicrotask(callback);
  else signal?.addEventListener('abort', callback, { once: true });
  return () => signal?.removeEventListener('abort', callback);
}
