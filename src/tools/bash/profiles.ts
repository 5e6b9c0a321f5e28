// The forms of bash tool that agent frameworks use. Each profile turns its input into a request for `BashRunner`, and
// the runner's outcome into its result.
import type { SchemaFields } from '../schema.ts';
import type { ReportsChanges } from '../tool.ts';
import { endLine, type Truncation, USUAL_TRUNCATION } from '../truncate.ts';
import { type GuardRule, STRICT_RULES } from './rules.ts';
import type { BashOutcome, BashRequest } from './runner.ts';

export interface BashResult extends ReportsChanges {
  readonly output: string;
  readonly exitCode: number;
  readonly timedOut: boolean;
  readonly truncated: boolean;
  /** For a background run. */
  readonly pid?: number;
  readonly log?: string;
}

export interface ProfileTypes {
  persistent: {
    input: { command?: string; timeout?: number; run_in_background?: boolean; restart?: boolean };
    output: BashResult;
  };
  stateless: { input: { command: string; timeout_s?: number }; output: { readonly result: string } & ReportsChanges };
  argv: {
    input: { command: string; args?: string[] };
    output: { readonly stdout: string; readonly stderr: string; readonly exitCode: number } & ReportsChanges;
  };
  strict: { input: { command: string }; output: BashResult };
}

export type ProfileName = keyof ProfileTypes;

export interface Profile<Input, Output> {
  readonly name: string;
  /** The sentences of the tool's description that apply only to this profile. */
  readonly usageNote: string;
  readonly lasting?: boolean;
  readonly separatesStreams?: boolean;
  readonly timeoutSeconds: number;
  readonly maxCommandLength?: number;
  readonly rules?: readonly GuardRule[];
  truncation(contextLength: number): Truncation;
  fields(timeoutSeconds: number): SchemaFields;
  readonly outputFields: SchemaFields;
  request(input: Input): BashRequest;
  present(outcome: BashOutcome): Output;
  /** The result as the model reads it. */
  render(output: Output): string;
}

/** A token is about four bytes of text. */
export const BYTES_PER_TOKEN = 4;

const COMMAND = { type: 'string', description: 'The bash command to run.' } as const;
const EXIT_CODE = { type: 'integer', description: 'The exit code; 124 after a time-out.' } as const;

const timeoutField = (seconds: number) =>
  ({ type: 'number', optional: true, above: 0, description: `Seconds to wait; ${seconds} by default.` }) as const;
const toMs = (seconds: number | undefined): number | undefined => seconds && seconds * 1000;

const COMBINED = {
  outputFields: {
    output: { type: 'string', description: 'stdout and stderr, in the order written.' },
    exitCode: EXIT_CODE,
    timedOut: { type: 'boolean', description: 'Whether the time ran out.' },
    truncated: { type: 'boolean', description: 'Whether the output was cut.' },
    pid: { type: 'integer', optional: true, description: 'The pid of a background run.' },
    log: { type: 'string', optional: true, description: 'The log file of a background run.' },
  },
  present: ({ output, exitCode, timedOut, truncated, pid, log }) => ({
    output,
    exitCode,
    timedOut,
    truncated,
    ...(pid !== undefined && { pid, log }),
  }),
  render: ({ output, exitCode }) =>
    exitCode === 0 ? output || '(no output)' : `${endLine(output)}[exit code ${exitCode}]`,
} satisfies Partial<Profile<unknown, BashResult>>;

export const PROFILES: { [Name in ProfileName]: Profile<ProfileTypes[Name]['input'], ProfileTypes[Name]['output']> } = {
  persistent: {
    ...COMBINED,
    name: 'bash',
    usageNote:
      'The directory, variables and functions last between calls. For a server or watcher, set run_in_background: it gives a pid and a log file.',
    lasting: true,
    timeoutSeconds: 30,
    truncation: () => USUAL_TRUNCATION,
    fields: (seconds) => ({
      command: COMMAND,
      timeout: timeoutField(seconds),
      run_in_background: { type: 'boolean', optional: true, description: 'Return at once, with a pid and a log file.' },
      restart: { type: 'boolean', optional: true, hidden: true, description: 'Start from a new shell.' },
    }),
    request: ({ command = '', timeout, run_in_background: background, restart }) => ({
      command,
      timeoutMs: toMs(timeout),
      background,
      restart,
    }),
  },
  stateless: {
    name: 'bash',
    usageNote: 'Each call gets a fresh shell in the starting directory; only files last.',
    timeoutSeconds: 60,
    truncation: () => ({
      ...USUAL_TRUNCATION,
      headLines: 100,
      tailLines: 50,
      marker: ({ lines, bytes }) =>
        lines.shown < lines.total
          ? `[... ${lines.total - lines.shown} lines truncated ...]`
          : `[... ${bytes.total - bytes.shown} bytes truncated ...]`,
    }),
    fields: (seconds) => ({ command: COMMAND, timeout_s: timeoutField(seconds) }),
    outputFields: {
      result: { type: 'string', description: 'The exit code, then stdout and stderr in the order written.' },
    },
    request: ({ command, timeout_s }) => ({ command, timeoutMs: toMs(timeout_s) }),
    present: ({ output, exitCode }) => ({ result: `Exit code: ${exitCode}\n${output}` }),
    render: ({ result }) => result,
  },
  argv: {
    name: 'bash',
    usageNote:
      'It runs one program, and no shell reads the arguments: for pipes or globs, run bash with args ["-c", SCRIPT].',
    separatesStreams: true,
    timeoutSeconds: 30,
    truncation: () => USUAL_TRUNCATION,
    fields: () => ({
      command: { type: 'string', description: 'The program to run.' },
      args: { type: 'strings', optional: true, description: 'Its arguments, passed as they are.' },
    }),
    outputFields: {
      stdout: { type: 'string', description: 'Standard output.' },
      stderr: { type: 'string', description: 'Standard error.' },
      exitCode: EXIT_CODE,
    },
    request: ({ command, args = [] }) => ({ command: [command, ...args] }),
    present: ({ stdout, stderr, exitCode }) => ({ stdout, stderr, exitCode }),
    render: ({ stdout, stderr, exitCode }) => JSON.stringify({ stdout, stderr, exitCode }),
  },
  strict: {
    ...COMBINED,
    name: 'run_bash',
    usageNote:
      'Each call gets a fresh shell; only files last. It refuses recursive rm, piping into a shell or interpreter, sudo, ' +
      'shutdown, reboot, printenv, curl -d, and redirects into /etc, /usr or /dev/null.',
    timeoutSeconds: 30,
    maxCommandLength: 512,
    rules: STRICT_RULES,
    truncation: (contextLength) => ({
      headLines: Infinity,
      tailLines: Infinity,
      maxBytes: Math.floor(contextLength / 4) * BYTES_PER_TOKEN,
      marker: ({ bytes }) =>
        `[... about ${Math.ceil((bytes.total - bytes.shown) / BYTES_PER_TOKEN)} tokens truncated ...]`,
    }),
    fields: () => ({ command: COMMAND }),
    request: ({ command }) => ({ command }),
  },
};
