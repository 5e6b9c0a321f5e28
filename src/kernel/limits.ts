import { CommandError } from './errors.ts';

const MIB = 2 ** 20;

/** Bounds on resources. None counts loop turns or commands: time-outs do that job. */
export interface Limits {
  /** File contents, in all. */
  readonly fileBytes: number;
  /** Files and directories. */
  readonly fileCount: number;
  /** Live processes from one call. */
  readonly processes: number;
  /** Programs that have a worker of their own, such as python3, node and jq, at one time. */
  readonly guests: number;
  /** The memory of one jq, which can address at most 4 GiB. */
  readonly jqMemoryBytes: number;
  /** Depth of function calls and nested scripts. */
  readonly callDepth: number;
  /** Depth of nested syntax. */
  readonly syntaxDepth: number;
  /** One string or line. */
  readonly stringBytes: number;
  /** Variables and buffered input, in all. */
  readonly memoryBytes: number;
  /** Words from one expansion. */
  readonly words: number;
  /** Output kept for one call. */
  readonly outputBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  fileBytes: 512 * MIB,
  fileCount: 500_000,
  processes: 2048,
  guests: 128,
  jqMemoryBytes: 1536 * MIB,
  callDepth: 1000,
  syntaxDepth: 200,
  stringBytes: 128 * MIB,
  memoryBytes: 512 * MIB,
  words: 2_000_000,
  outputBytes: 16 * MIB,
};

const SYMPTOMS = {
  callDepth: 'maximum call nesting depth exceeded',
  syntaxDepth: 'syntax nested too deeply',
  stringBytes: 'string or line too long',
  memoryBytes: 'out of memory',
  words: 'expansion makes too many words',
};

export class LimitError extends CommandError {
  constructor(limits: Limits, name: keyof typeof SYMPTOMS) {
    super(`${SYMPTOMS[name]} (limit ${name} = ${limits[name]})`);
  }
}

/** Call before building a string whose length a script controls. */
export function checkStringLength(limits: Limits, length: number): void {
  if (length > limits.stringBytes) throw new LimitError(limits, 'stringBytes');
}
