import { NEEDS_WEBCONTAINER } from '../protocol.ts';

export type CodedError = Error & { code?: string };

const INTERNAL = 'node:internal';
const STACK_FRAMES = 10;

export const codedError = (code: string, message: string, kind: ErrorConstructor = Error): CodedError =>
  Object.assign(new kind(message), { code });

export const streamError = (syscall: string, { code = 'EIO' }: CodedError): Error =>
  Object.assign(codedError(code, `${syscall} ${code}`), { syscall });

export const unavailable = (what: string): CodedError =>
  codedError('ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', `${what} ${NEEDS_WEBCONTAINER}`);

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
    ...missing.split(' ').map((member) => ({
      [member]() {
        throw unavailable(`${name}.${member}`);
      },
    })),
  );

/** The commonest of QuickJS's messages, as V8 words them. */
const reword = (message: string): string =>
  message
    .replace(/^cannot read property '(.*)' of (null|undefined)$/, "Cannot read properties of $2 (reading '$1')")
    .replace(/^cannot set property '(.*)' of (null|undefined)$/, "Cannot set properties of $2 (setting '$1')");

function describeFrame(frame: NodeJS.CallSite): string {
  const place = `${frame.getFileName()}:${frame.getLineNumber()}:${frame.getColumnNumber()}`;
  const name = frame.getFunctionName();
  return `\n    at ${name && !name.startsWith('<') ? `${name} (${place})` : place}`;
}

/** Makes `error.stack` start with the message and list only the program's own frames. */
export function installStackTraces(): void {
  Error.stackTraceLimit = 2 * STACK_FRAMES;
  Error.prepareStackTrace = (error, frames) => {
    if (error instanceof TypeError && error.message.startsWith('cannot ')) error.message = reword(error.message);
    const own = frames.filter((frame) => !frame.isNative() && frame.getFileName() !== INTERNAL);
    const listed = own.slice(0, STACK_FRAMES).map(describeFrame).join('') || `\n    at ${INTERNAL}`;
    return Error.prototype.toString.call(error) + listed;
  };
}
