// What `compgen` and the Tab key offer. It loads on first use.
import { EXECUTE } from '../../fs/inode.ts';
import { joinPath } from '../../fs/paths.ts';
import { settle, type Task } from '../../kernel/index.ts';
import { SIGNAL_NAMES } from '../../kernel/signals.ts';
import { sortTexts } from '../../text/characters.ts';
import { compileGlob } from '../../text/glob/index.ts';
import { invoke } from '../exec/invoke.ts';
import { expandPathnames } from '../expand/pathnames.ts';
import { FieldSink } from '../expand/sinks.ts';
import { compileParts } from '../expand/words.ts';
import { SET_OPTIONS, SHOPT_OPTIONS } from '../state/options.ts';
import { getText } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { ARRAY, DYNAMIC, EXPORTED } from '../state/variables.ts';
import { parseUnquoted } from '../syntax/fragments.ts';
import { KEYWORDS } from '../syntax/names.ts';
import { BuiltinError, type BuiltinFlags, printLines } from './define.ts';

type Action = (sh: ShellState, prefix: string) => Iterable<string>;

function namesIn(sh: ShellState, directory: string): readonly string[] {
  const inode = sh.proc.fs.find(directory || '.');
  return inode?.type === 'directory' ? inode.names() : [];
}

const files: Action = (sh, prefix) => {
  const directory = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  return namesIn(sh, directory.replace(/^~(?=\/)/, getText(sh, 'HOME') ?? '')).map((name) => directory + name);
};

const variablesWith =
  (flags: number): Action =>
  (sh) =>
    sortTexts(
      [...sh.variables.entries()]
        .filter(([, one]) => (one.value !== undefined || one.flags & DYNAMIC) && (!flags || one.flags & flags))
        .map(([name]) => name),
    );

const programs = (sh: ShellState): string[] =>
  (getText(sh, 'PATH') ?? '')
    .split(':')
    .flatMap((directory) =>
      namesIn(sh, directory).filter((name) => sh.proc.fs.allows(joinPath(directory || '.', name), EXECUTE)),
    );

const ACTIONS: Record<string, Action> = {
  alias: (sh) => sortTexts([...sh.aliases.keys()]),
  arrayvar: variablesWith(ARRAY),
  builtin: (sh) => sortTexts([...sh.callbacks.builtins.keys()]),
  command: (sh) => [
    ...sh.aliases.keys(),
    ...KEYWORDS,
    ...sh.functions.keys(),
    ...sh.callbacks.builtins.keys(),
    ...programs(sh),
  ],
  directory: (sh, prefix) => [...files(sh, prefix)].filter((path) => sh.proc.fs.isDirectory(path)),
  export: variablesWith(EXPORTED),
  file: files,
  function: (sh) => sortTexts([...sh.functions.keys()]),
  group: () => ['root', 'user'],
  job: (sh) => sh.jobs.list.map(({ text }) => text().split(' ', 1)[0]),
  keyword: () => KEYWORDS,
  setopt: () => SET_OPTIONS,
  shopt: () => SHOPT_OPTIONS,
  signal: () => [...SIGNAL_NAMES.values()].map((name) => `SIG${name}`),
  user: () => ['root', 'user'],
  variable: variablesWith(0),
};

const ACTION_LETTERS: Record<string, string> = {
  a: 'alias',
  b: 'builtin',
  c: 'command',
  d: 'directory',
  e: 'export',
  f: 'file',
  g: 'group',
  j: 'job',
  k: 'keyword',
  u: 'user',
  v: 'variable',
};

/** The names of one kind that start with `prefix`. The terminal's Tab key uses this too. */
export function candidates(sh: ShellState, action: string, prefix: string): string[] {
  if (!Object.hasOwn(ACTIONS, action)) throw new BuiltinError(`${action}: invalid action name`, 2);
  return [...ACTIONS[action](sh, prefix)].filter((name) => name.startsWith(prefix));
}

export function* printCompletions(sh: ShellState, word: string, flags: BuiltinFlags): Task<number> {
  const found: string[] = [];
  for (const [letter, value] of flags) {
    if (letter === 'A' || letter in ACTION_LETTERS)
      found.push(...candidates(sh, ACTION_LETTERS[letter] ?? value, word));
    else if (letter === 'G') found.push(...(expandPathnames(sh, value, value) ?? []));
    else if (letter === 'W') {
      const sink = new FieldSink(sh);
      yield* settle(compileParts(parseUnquoted(value), false, 'expanded')(sh, sink));
      sink.endField();
      found.push(...sink.fields.filter((field) => field.startsWith(word)));
    } else if (letter === 'F') {
      yield* settle(invoke(sh, [value, 'compgen', word, '']));
      const reply = sh.variables.get('COMPREPLY')?.value ?? [];
      found.push(...(typeof reply === 'object' ? reply.values() : [String(reply)]));
    }
  }
  const [, negated, filter] = /^(!?)(.+)/s.exec(flags.get('X') ?? '') ?? [];
  const kept = found.filter(
    (one) => !filter || compileGlob(filter, { extended: sh.extglob }).matches(one) === (negated === '!'),
  );
  printLines(
    sh,
    kept.map((one) => (flags.get('P') ?? '') + one + (flags.get('S') ?? '')),
  );
  return kept.length > 0 || flags.size === 0 ? 0 : 1;
}
