// The options of `child_process`, and the request to the kernel that they come to.
import type { ChildRequest } from '../../worker/operations.ts';
import { unavailable } from '../errors.ts';
import { pathOf } from '../fs/calls.ts';
import { process } from '../process.ts';
import { path } from './path.ts';

export interface ChildOptions {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, unknown>>;
  readonly argv0?: string;
  readonly input?: string | Uint8Array;
  readonly encoding?: BufferEncoding | 'buffer' | null;
  readonly stdio?: string | readonly (string | number | { fd?: number; _fd?: number } | null | undefined)[];
  readonly shell?: boolean | string;
  readonly detached?: boolean;
  readonly timeout?: number;
  readonly killSignal?: string | number;
  readonly maxBuffer?: number;
  readonly signal?: AbortSignal;
  readonly serialization?: string;
}

export type ChildOutput = string | Buffer | null;

export const decodeOutput = (bytes: Buffer, { encoding }: ChildOptions): ChildOutput =>
  encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes;

function stdioOf({ stdio, input }: ChildOptions): ChildRequest['stdio'] {
  const length = Math.max(3, Array.isArray(stdio) ? stdio.length : 0);
  return Array.from({ length }, (_, fd) => {
    const given = (typeof stdio === 'string' ? stdio : stdio?.[fd]) ?? (fd > 2 ? 'ignore' : 'pipe');
    if (given === 'pipe' || given === 'ipc' || given === 'overlapped' || (fd === 0 && input !== undefined))
      return 'pipe';
    if (given === 'inherit') return fd;
    const target = typeof given === 'object' ? (given.fd ?? given._fd) : given;
    if (typeof target === 'number' || target === 'ignore') return target;
    throw unavailable('A stream without a descriptor in stdio');
  });
}

/** The child's descriptor for messages, or -1. */
export const channelOf = ({ stdio }: ChildOptions): number => (Array.isArray(stdio) ? stdio.indexOf('ipc') : -1);

export function requestOf(words: readonly string[], options: ChildOptions): ChildRequest {
  const { cwd = '.', env = process.env, shell, argv0, detached } = options;
  const channel = channelOf(options) >= 0 && {
    NODE_CHANNEL_FD: channelOf(options),
    NODE_CHANNEL_SERIALIZATION_MODE: options.serialization,
  };
  const [program, ...args] = shell ? [shell === true ? '/bin/sh' : shell, '-c', words.join(' ')] : words.map(String);
  return {
    program,
    argv: [argv0 ?? program, ...args],
    cwd: path.resolve(pathOf(cwd ?? '.')),
    env: Object.fromEntries(
      Object.entries({ ...env, ...channel }).flatMap(([name, value]) =>
        value === undefined ? [] : [[name, String(value)]],
      ),
    ),
    stdio: stdioOf(options),
    group: detached ? 0 : undefined,
  };
}
