import { checkStringLength, type OpenFile, type Process, type Step, type Task } from '../../kernel/index.ts';
import type { ParserSettings } from '../syntax/scanner.ts';
import type { ArrayElement, CommandNode } from '../syntax/tree.ts';
import { ENTRY_BYTES } from './arrays.ts';
import { Jobs } from './jobs.ts';
import { DEFAULT_OPTIONS, type ShellOptionValues } from './options.ts';
import { Positionals } from './positionals.ts';
import { Variables } from './variables.ts';

/** A compiled command. It gives its status at once unless it has to wait. */
export type CompiledCommand = (sh: ShellState) => Step<number>;

export interface ShellFunction {
  readonly body: CommandNode;
  readonly run: CompiledCommand;
  /** The file and line where it was defined. */
  readonly source: string;
  readonly line: number;
  readonly flags: number;
  /** The length of its source text. */
  readonly length: number;
}

/** A running function or sourced file. */
export interface CallFrame {
  readonly name: string;
  readonly source: string;
  readonly calledFromLine: number;
  readonly caller: CallFrame | undefined;
  /** The scope for `local`; 0 outside any function. */
  readonly scope: number;
  readonly args: Positionals;
}

/** A builtin as the executor sees it. */
export interface Builtin {
  readonly name: string;
  readonly usage: string;
  readonly summary: string;
  /** POSIX gives some builtins special rules. */
  readonly special?: boolean;
  main(sh: ShellState, argv: readonly string[]): Step<number>;
}

/**
 * Functions of the shell's higher layers that the lower ones must call: variables need arithmetic, expansion runs
 * commands, and commands include builtins. Passing them in keeps the imports free of circles.
 */
export interface ShellCallbacks {
  readonly builtins: ReadonlyMap<string, Builtin>;
  /** Evaluates arithmetic, for a variable with the integer attribute. */
  calculate(sh: ShellState, expression: string): number | bigint;
  /** Expands a subscript's source text, as a key or as arithmetic. */
  expandSubscript(sh: ShellState, source: string, associative: boolean): Step<string>;
  /** Runs commands in a subshell and gives what they print. */
  capture(sh: ShellState, body: CommandNode | string): Task<string>;
  /** Starts a process substitution and gives the path of its pipe. */
  connect(sh: ShellState, body: CommandNode, direction: '<' | '>'): string;
  /** Parses and runs text in this shell. */
  evaluate(sh: ShellState, source: string, label: string, firstLine?: number): Task<number>;
}

export const NO_JUMP = 0;
export const BREAK = 1;
export const CONTINUE = 2;
export const RETURN = 3;

export const NOTHING: ReadonlyMap<never, never> = new Map<never, never>();
const AUDIT_AFTER_BYTES = 256 * 1024;

/**
 * The state of one shell or subshell. Never change a field of a read-only type in place: assign a new value, because
 * subshells share the old one.
 */
export class ShellState implements ParserSettings {
  readonly proc: Process;
  readonly callbacks: ShellCallbacks;
  variables: Variables;
  readonly jobs = new Jobs();

  options: ShellOptionValues;
  /** `$0`, `$@` and `$$`. */
  scriptName: string;
  args: Positionals;
  readonly pid: number;
  /** How the shell was started, as `$-` ends: `c`, `s` or nothing. */
  mode: string;
  interactive = false;
  functions: ReadonlyMap<string, ShellFunction>;
  aliases: ReadonlyMap<string, string>;
  /** Actions by signal name, or by EXIT, ERR, DEBUG or RETURN. */
  traps: ReadonlyMap<string, string> = NOTHING;
  /** The parent's traps, which `trap` lists in a subshell until that sets one. */
  shownTraps: ReadonlyMap<string, string> | undefined;
  hashed: ReadonlyMap<string, { readonly path: string; hits: number }>;
  hashedFor: string | undefined;
  disabledBuiltins: ReadonlyMap<string, true>;
  /** What `ulimit` and `complete` were told. Neither has an effect. */
  settings: ReadonlyMap<string, string>;
  /** The working directory as it was reached, through symbolic links. */
  directory: string;
  directoryStack: readonly string[];
  history: readonly string[];

  status: number;
  pipeStatus: number | readonly number[];
  /** The status of the current command's last substitution. */
  substitutionStatus = 0;
  lastArgument: string;
  lastBackgroundPid: number | undefined;
  line: number;
  command: CommandNode | undefined;
  frame: CallFrame | undefined;
  /** Nested functions, sourced files and evals. */
  depth: number;
  subshellDepth: number;
  traceDepth: number;
  loopDepth = 0;
  /** Above 0 while a status is being tested, which holds off `set -e` and the ERR trap. */
  tested: number;
  /** A pending `break`, `continue` or `return`, and how many loops it has yet to leave. */
  jump = NO_JUMP;
  jumpLoops = 0;
  /** The trap that is running, and `$?` from before it. */
  runningTrap:
    | { readonly name: string; readonly status: number; readonly outer: ShellState['runningTrap'] }
    | undefined;
  /** Descriptors of process substitutions, to be closed after their command. */
  substitutionFds: number[] = [];
  /** The children that the shell is waiting for, to which a terminal sends its signals. */
  foreground: readonly Process[] = [];
  /** Where `getopts` is inside a group of letters, and the OPTIND for which that holds. */
  optionCursor: { readonly index: number; readonly offset: number } | undefined;
  /** The `a=(…)` arguments of the command that is about to run, by their text. */
  arrayArguments: Map<string, readonly ArrayElement[]> | undefined;
  /** Set by `exec`, to make its command's redirections last. */
  keepsRedirects = false;
  /** Set where a failure inside a function ends the shell, after which FUNCNAME stays set for the EXIT trap. */
  failedInFunction = false;
  /** How many simple commands with redirections are running. */
  redirectedCalls = 0;
  /** Standard input as it was when the shell started. A background job that would inherit it gets /dev/null instead. */
  startingInput: OpenFile | undefined;
  /** Set by `local -`. */
  optionsToRestore: ShellOptionValues | undefined;
  randomSeed = Math.floor(Math.random() * 2 ** 31);
  lastRandom = 0;
  secondsBase: number;

  /** `functions`, while no subshell shares that map and it may therefore be changed in place. */
  #ownFunctions: Map<string, ShellFunction> | undefined;
  #reserved = 0;
  #sinceAudit = 0;
  #kept = 0;
  #reported: Error | undefined;

  constructor(proc: Process, callbacks: ShellCallbacks, parent?: ShellState) {
    this.proc = proc;
    this.callbacks = callbacks;
    this.variables = parent?.variables.fork() ?? new Variables();
    this.options = parent?.options ?? DEFAULT_OPTIONS;
    this.scriptName = parent?.scriptName ?? 'bash';
    this.args = parent?.args ?? new Positionals([]);
    this.pid = parent?.pid ?? proc.pid;
    this.mode = parent?.mode ?? '';
    this.functions = parent?.functions ?? NOTHING;
    this.aliases = parent?.aliases ?? NOTHING;
    this.shownTraps = parent?.shownTraps ?? parent?.traps;
    this.hashed = parent?.hashed ?? NOTHING;
    this.hashedFor = parent?.hashedFor;
    this.disabledBuiltins = parent?.disabledBuiltins ?? NOTHING;
    this.settings = parent?.settings ?? NOTHING;
    this.directory = parent?.directory ?? '/';
    this.directoryStack = parent?.directoryStack ?? [];
    this.history = parent?.history ?? [];
    this.status = parent?.status ?? 0;
    this.pipeStatus = parent?.pipeStatus ?? [];
    this.lastArgument = parent?.lastArgument ?? '';
    this.lastBackgroundPid = parent?.lastBackgroundPid;
    this.line = parent?.line ?? 0;
    this.command = parent?.command;
    this.frame = parent?.frame;
    this.depth = parent?.depth ?? 0;
    this.subshellDepth = parent ? parent.subshellDepth + 1 : 0;
    this.traceDepth = parent?.traceDepth ?? 0;
    this.tested = parent?.tested ?? 0;
    this.startingInput = parent ? parent.startingInput : proc.fds.find(0);
    this.optionCursor = parent?.optionCursor;
    this.secondsBase = parent?.secondsBase ?? Date.now();
    if (!parent) return;
    this.jobs.inherited = parent.jobs.visible;
    parent.#ownFunctions = undefined;
  }

  /** Defines a function, or without a definition removes it. */
  setFunction(name: string, definition?: ShellFunction): void {
    this.keep(weightOf(definition) - weightOf(this.functions.get(name)));
    this.#ownFunctions ??= new Map(this.functions);
    if (definition) this.#ownFunctions.set(name, definition);
    else this.#ownFunctions.delete(name);
    this.functions = this.#ownFunctions;
    this.variables.exported = {};
  }

  get extglob(): boolean {
    return this.options.extglob;
  }

  get maxDepth(): number {
    return this.proc.limits.syntaxDepth;
  }

  alias(name: string): string | undefined {
    return this.options.expand_aliases ? this.aliases.get(name) : undefined;
  }

  /** Prints an error, with the place where it happened. */
  report(message: string, label = '', line = this.line): void {
    this.proc.printError(`${this.#errorPrefix(label, line)}${message}\n`);
  }

  #errorPrefix(label: string, line: number): string {
    if (this.mode === 'program') return '';
    if (this.interactive) return 'bash: ';
    return `${this.frame?.source ?? this.scriptName}: ${label && `${label}: `}line ${line}: `;
  }

  /** Prints an error that is unwinding the shell, unless a command further in has done so. */
  reportOnce(error: Error): void {
    if (this.#reported !== error) this.report(error.message);
    this.#reported = error;
  }

  /**
   * Counts memory for functions, aliases and the directory stack; a negative number releases it. A subshell cannot
   * release more than it reserved itself.
   */
  keep(bytes: number): void {
    const change = Math.max(bytes, -this.#kept);
    this.proc.reserve(change);
    this.#kept += change;
  }

  /** Defines an alias, or without a value removes it. */
  setAlias(name: string, value?: string): void {
    const weigh = (text: string | undefined): number =>
      text === undefined ? 0 : name.length + text.length + ENTRY_BYTES;
    this.keep(weigh(value) - weigh(this.aliases.get(name)));
    this.aliases = withEntry(this.aliases, name, value);
  }

  setDirectoryStack(stack: readonly string[]): void {
    const weigh = (paths: readonly string[]): number =>
      paths.reduce((bytes, path) => bytes + path.length + ENTRY_BYTES, 0);
    this.keep(weigh(stack) - weigh(this.directoryStack));
    this.directoryStack = stack;
  }

  /**
   * Counts text that is about to be stored in a variable. To stay cheap, it weighs all variables only after enough text
   * has been stored.
   */
  charge(length: number): void {
    this.#sinceAudit += length + ENTRY_BYTES;
    const { limits } = this.proc;
    checkStringLength(limits, length);
    if (this.#sinceAudit < Math.min(AUDIT_AFTER_BYTES + this.#reserved / 8, limits.memoryBytes / 8)) return;
    this.#sinceAudit = 0;
    const held = this.variables.weigh() + length;
    this.proc.reserve(held - this.#reserved);
    this.#reserved = held;
  }
}

/** A function's tree and closures take many times the room of its text. */
const weightOf = (definition: ShellFunction | undefined): number => (definition ? 1024 + definition.length * 8 : 0);

/** A copy of a map with one entry set or, without a value, removed. */
export function withEntry<Value>(
  map: ReadonlyMap<string, Value>,
  key: string,
  value?: Value,
): ReadonlyMap<string, Value> {
  const copy = new Map(map);
  if (value === undefined) copy.delete(key);
  else copy.set(key, value);
  return copy;
}
