// The variables whose values the shell computes when they are read.
import { printCommand } from '../syntax/print.ts';
import { AssociativeArray, IndexedArray } from './arrays.ts';
import { type OptionName, SET_OPTIONS, SHOPT_OPTIONS } from './options.ts';
import type { CallFrame, ShellState } from './shell.ts';
import { ASSOCIATIVE, INDEXED, INTEGER, READONLY, type VariableValue } from './variables.ts';

interface Dynamic {
  readonly flags?: number;
  get(sh: ShellState): VariableValue;
  /** Without it, an assignment has no effect. */
  set?(sh: ShellState, value: string, key?: string): void;
}

function frames(sh: ShellState): CallFrame[] {
  const all: CallFrame[] = [];
  for (let frame = sh.frame; frame; frame = frame.caller) all.push(frame);
  return all;
}

const perFrame = (describe: (frame: CallFrame) => string | number): Dynamic => ({
  flags: INDEXED,
  get: (sh) => IndexedArray.of(frames(sh).map((frame) => String(describe(frame)))),
});

const whenDebugging = (list: (frame: CallFrame) => string[]): Dynamic => ({
  flags: INDEXED,
  get: (sh) => IndexedArray.of(sh.options.extdebug ? frames(sh).flatMap(list) : []),
});

const enabledOf = (names: readonly OptionName[]): Dynamic => ({
  flags: READONLY,
  get: (sh) => names.filter((name) => sh.options[name]).join(':'),
});

/** The "minimal standard" generator that bash uses, so that a seed gives bash's numbers. */
function nextRandom(sh: ShellState): number {
  for (const last = sh.lastRandom; sh.lastRandom === last; ) {
    sh.randomSeed = ((sh.randomSeed || 123_459_876) * 16_807) % 2_147_483_647;
    sh.lastRandom = ((sh.randomSeed >>> 16) ^ (sh.randomSeed & 0xffff)) & 0x7fff;
  }
  return sh.lastRandom;
}

const DYNAMICS: Record<string, Dynamic> = {
  _: { get: (sh) => sh.lastArgument },
  BASHOPTS: enabledOf(SHOPT_OPTIONS),
  BASHPID: { flags: INTEGER, get: (sh) => sh.proc.pid },
  BASH_ALIASES: {
    flags: ASSOCIATIVE,
    get: (sh) => new AssociativeArray(sh.aliases),
    set(sh, value, key = '0') {
      sh.setAlias(key, value);
    },
  },
  BASH_ARGC: whenDebugging(({ args }) => [String(args.length)]),
  BASH_ARGV: whenDebugging(({ args }) => args.all.toReversed()),
  BASH_ARGV0: {
    get: (sh) => sh.scriptName,
    set(sh, value) {
      sh.scriptName = value;
    },
  },
  BASH_CMDS: {
    flags: ASSOCIATIVE,
    get: (sh) => new AssociativeArray([...sh.hashed].map(([name, { path }]) => [name, path])),
  },
  BASH_COMMAND: { get: (sh) => (sh.command ? printCommand(sh.command) : '') },
  BASH_LINENO: perFrame((frame) => frame.calledFromLine),
  BASH_SOURCE: perFrame((frame) => frame.source),
  BASH_SUBSHELL: { get: (sh) => sh.subshellDepth },
  DIRSTACK: { flags: INDEXED, get: (sh) => IndexedArray.of([sh.directory, ...sh.directoryStack]) },
  EPOCHREALTIME: { get: () => ((performance.timeOrigin + performance.now()) / 1000).toFixed(6) },
  EPOCHSECONDS: { get: () => Math.floor(Date.now() / 1000) },
  FUNCNAME: {
    flags: INDEXED,
    get: (sh) =>
      sh.frame?.scope || sh.failedInFunction ? IndexedArray.of(frames(sh).map(({ name }) => name)) : undefined,
  },
  GROUPS: { flags: INDEXED, get: () => IndexedArray.of(['1000']) },
  HISTCMD: { flags: INTEGER, get: (sh) => sh.history.length },
  LINENO: { get: (sh) => sh.line },
  PIPESTATUS: { flags: INDEXED, get: (sh) => IndexedArray.of([sh.pipeStatus].flat().map(String)) },
  RANDOM: {
    flags: INTEGER,
    get: nextRandom,
    set(sh, value) {
      sh.randomSeed = Number(value) >>> 0;
      sh.lastRandom = 0;
    },
  },
  SECONDS: {
    flags: INTEGER,
    get: (sh) => Math.floor((Date.now() - sh.secondsBase) / 1000),
    set(sh, value) {
      sh.secondsBase = Date.now() - Number(value) * 1000;
    },
  },
  SHELLOPTS: enabledOf(SET_OPTIONS),
  SRANDOM: { flags: INTEGER, get: () => crypto.getRandomValues(new Uint32Array(1))[0] },
};

export const DYNAMIC_VARIABLES: ReadonlyMap<string, Dynamic> = new Map(Object.entries(DYNAMICS));
