import type { ExecResult, Sandbox, Shell } from '../../sandbox/index.ts';
import { singleQuote } from '../../text/quote.ts';
import type { Approve } from '../approval.ts';
import { type ExecuteOptions, type ReportsChanges, SCRATCH, withChanges } from '../tool.ts';
import { endLine, scratchPath, type Truncation, truncate } from '../truncate.ts';
import { hintsFor } from './hints.ts';
import { inspect } from './inspect.ts';
import type { GuardRule } from './rules.ts';

/** What all profiles' inputs come down to. */
export interface BashRequest {
  /** A script, or a program with its arguments. */
  readonly command: string | readonly string[];
  readonly timeoutMs?: number;
  readonly background?: boolean;
  /** Start from a new shell. */
  readonly restart?: boolean;
  readonly unguarded?: boolean;
}

/** What all profiles' results are made from. */
export interface BashOutcome extends ReportsChanges {
  readonly output: string;
  /** Only where the profile keeps the streams apart. */
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode: number;
  readonly timedOut: boolean;
  readonly truncated: boolean;
  /** The guard or a person said no, or the input was bad. */
  readonly refused: boolean;
  readonly pid?: number;
  readonly log?: string;
}

export interface RunnerSettings {
  /** The tool's name. */
  readonly name: string;
  readonly lasting: boolean;
  readonly separatesStreams: boolean;
  readonly timeoutMs: number;
  readonly maxCommandLength: number;
  readonly truncation: Truncation;
  readonly rules: readonly GuardRule[];
  readonly approve: Approve | undefined;
}

const REFUSED = 126;

export function plainOutcome(output: string, exitCode: number): BashOutcome {
  const [stdout, stderr] = exitCode === 0 ? [output, ''] : ['', output];
  return { output, stdout, stderr, exitCode, timedOut: false, truncated: false, refused: exitCode !== 0 };
}

export const showCommand = (command: BashRequest['command']): string =>
  typeof command === 'string'
    ? command
    : command.map((word) => (/^[\w./=:,+-]+$/.test(word) ? word : singleQuote(word))).join(' ');

/** Runs commands for every profile: it applies the guard, asks for approval, cuts long output and adds hints. */
export class BashRunner {
  readonly sandbox: Sandbox;
  readonly settings: RunnerSettings;
  #shell: Shell | undefined;
  /** Where the lasting shell is to go before its next command. */
  #destination: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(sandbox: Sandbox, settings: RunnerSettings) {
    this.sandbox = sandbox;
    this.settings = settings;
  }

  /** Where the next command starts. */
  get cwd(): string {
    return this.#destination ?? this.#shell?.cwd ?? this.sandbox.cwd;
  }

  /** Sends the lasting shell to a directory before its next command. */
  moveTo(cwd: string): void {
    if (this.settings.lasting) this.#destination = cwd;
  }

  /** Calls on a lasting shell take turns, so that each is judged in the directory in which it runs. */
  run(request: BashRequest, options: ExecuteOptions = {}): Promise<BashOutcome> {
    if (!this.settings.lasting) return this.#run(request, options);
    const outcome = this.#queue.then(() => this.#run(request, options));
    this.#queue = outcome.catch(() => {});
    return outcome;
  }

  async #run(request: BashRequest, options: ExecuteOptions): Promise<BashOutcome> {
    if (request.restart) {
      this.#shell?.close();
      this.#shell = undefined;
      this.#destination = undefined;
      if (request.command === '') return plainOutcome('The shell has been restarted.\n', 0);
    }
    const lost = await this.#enterDestination();
    if (lost) return plainOutcome(`Not run: ${lost} is gone. The shell is now in ${this.cwd}.\n`, 1);
    const policy = await this.#checkGuard(request, options.abortSignal);
    if (typeof policy === 'string') return plainOutcome(`Refused: ${policy}.\n`, REFUSED);
    options.onCommand?.(showCommand(request.command));
    return withChanges(this.sandbox, options, (authored) =>
      request.background ? this.#start(request, policy, authored.author) : this.#execute(request, policy, authored),
    );
  }

  /**
   * Makes the move that `moveTo` asked for. Gives the directory if it cannot be entered, and the command must then not
   * run.
   */
  async #enterDestination(): Promise<string | undefined> {
    const cwd = this.#destination;
    if (cwd === undefined) return undefined;
    const { exitCode } = await (await this.#lastingShell()).exec('', { cwd });
    this.#destination = undefined;
    return exitCode === 0 ? undefined : cwd;
  }

  /** The rules for the kernel to enforce, or the reason why the command may not start. */
  async #checkGuard(
    { command, unguarded }: BashRequest,
    signal: AbortSignal | undefined,
  ): Promise<readonly GuardRule[] | string> {
    const { name: tool, approve } = this.settings;
    const { rules, maxCommandLength } = unguarded ? { rules: [], maxCommandLength: Infinity } : this.settings;
    const { cwd } = this;
    const text = showCommand(command);
    const findings = inspect(command, rules, cwd);
    // Counting code points is slow, and only matters for a text that seems too long.
    const { length } = text.length > maxCommandLength ? [...text] : text;
    if (length > maxCommandLength) {
      const advice = findings.writesFiles
        ? 'To write a file, use create_file or update_file'
        : 'Split it into shorter commands';
      return `the command has ${length} characters, and the limit is ${maxCommandLength}. ${advice}`;
    }
    const matched = [...findings.rules];
    const refusing = matched.find(({ ask }) => !ask || !approve);
    if (refusing) return refusing.reason;
    if (approve && !(await approve({ tool, command: text, cwd, reasons: matched.map(({ reason }) => reason), signal })))
      return 'the user did not approve this command';
    return rules.filter((rule) => !findings.rules.has(rule));
  }

  async #lastingShell(): Promise<Shell> {
    this.#shell ??= await this.sandbox.shell();
    return this.#shell;
  }

  async #start({ command }: BashRequest, policy: readonly GuardRule[], author: string): Promise<BashOutcome> {
    const log = scratchPath('job', 'log');
    try {
      await this.sandbox.fs.mkdir(SCRATCH, { recursive: true });
      const { pid } = await (await this.#lastingShell()).start(showCommand(command), { log, policy, author });
      return {
        ...plainOutcome(
          `Started in the background with pid ${pid}. Its output goes to ${log}; end it with: kill ${pid}\n`,
          0,
        ),
        pid,
        log,
      };
    } catch (error) {
      return plainOutcome(`${error instanceof Error ? error.message : error}\n`, 1);
    }
  }

  async #execute(
    request: BashRequest,
    policy: readonly GuardRule[],
    { abortSignal, onOutput, author }: ExecuteOptions,
  ): Promise<BashOutcome> {
    const { sandbox, settings } = this;
    const { command, timeoutMs = settings.timeoutMs } = request;
    const options = {
      timeoutMs,
      signal: abortSignal,
      policy,
      author,
      onOutput: onOutput && ((text: string) => onOutput(text)),
    };
    let result: ExecResult;
    if (typeof command !== 'string') result = await sandbox.execFile(command[0], command.slice(1), options);
    else result = await (settings.lasting ? await this.#lastingShell() : sandbox).exec(command, options);

    // A refusal deep in a script must show even where its stderr and status were thrown away.
    const unseen = result.refusals.filter((reason) => !result.output.includes(reason));
    const notes = [
      ...unseen.map((reason) => `[refused: ${reason}]\n`),
      ...hintsFor(result, timeoutMs, settings.lasting).map((hint) => `[hint: ${hint}]\n`),
    ].join('');
    const noted = (text: string): string => (notes ? endLine(text) + notes : text);
    const texts = settings.separatesStreams ? [result.stdout, result.stderr] : [result.output];
    const [first, second] = await Promise.all(texts.map((text) => truncate(sandbox, text, settings.truncation)));
    const refused = result.refusals.length > 0;
    return {
      output: noted(first.text + (second?.text ?? '')),
      stdout: second ? first.text : '',
      stderr: second ? noted(second.text) : '',
      exitCode: refused && result.exitCode === 0 ? REFUSED : result.exitCode,
      timedOut: result.timedOut,
      truncated: result.truncated || first.truncated || second?.truncated === true,
      refused,
    };
  }
}
