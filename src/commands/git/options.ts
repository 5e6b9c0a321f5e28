// What git's options have beyond GNU's: a `--no-` form of each, and defaults from the configuration.

import type { OptionSpec } from '../../kernel/command/options.ts';
import { longNames } from '../../kernel/command/options.ts';
import type { OptionTable, OptionValues, Task } from '../../kernel/index.ts';
import { readText } from '../../kernel/index.ts';
import { splitLines } from '../../text/lines.ts';
import { fatal } from './errors.ts';
import type { Repository } from './repository.ts';
import type { Config } from './store/config.ts';
import { unquotePath } from './wording.ts';

/** The key under which the opposite of an option is parsed. */
export const oppositeKey = (key: string): string => `not ${key}`;

/** Adds `--no-x` for each `--x`, and the other way round. Of the two, the one that is given last counts. */
export function withOpposites<Table extends OptionTable>(table: Table): Table {
  const names = new Set(Object.entries(table).flatMap(([key, spec]) => longNames(key, spec)));
  const all: Record<string, OptionSpec> = { ...table };
  for (const [key, spec] of Object.entries(table)) {
    const opposites = longNames(key, spec).map((name) => (name.startsWith('no-') ? name.slice(3) : `no-${name}`));
    const long = opposites.filter((name) => !names.has(name));
    const { group = key } = spec;
    if (long.length === 0 || names.has(opposites[0])) continue;
    all[key] = { ...spec, group };
    all[oppositeKey(key)] = { long, group, help: '' };
  }
  return all as Table;
}

/** For an option's key, the settings that give its default. The first that is set counts. */
export type OptionDefaults = Readonly<Record<string, string | readonly string[]>>;

/** The arguments that the configuration stands for. They go before the user's own. */
export function configuredArguments(config: Config, table: OptionTable, defaults: OptionDefaults = {}): string[] {
  return Object.entries(defaults).flatMap(([key, settings]) => {
    const setting = [settings].flat().find((one) => config.get(one) !== undefined);
    if (!setting) return [];
    const spec = table[key];
    const [name] = longNames(key, spec);
    const value = config.get(setting) as string;
    const isSwitch = !spec.value || (spec.implied !== undefined && /^(true|yes|on|false|no|off|)$/i.test(value));
    if (isSwitch) return config.flag(setting) ? `--${name}` : `--no-${name}`;
    if (spec.choices && !spec.choices.includes(value)) throw fatal(`bad config value '${value}' for '${setting}'`);
    return `--${name}=${value}`;
  });
}

export const PATHSPEC_FILE_OPTIONS = {
  pathspecFromFile: { value: 'FILE', help: 'read the paths from FILE, or from standard input for -' },
  pathspecFileNul: { help: 'with --pathspec-from-file, paths end with NUL' },
} as const;

/** The names in a text: one on each line and perhaps quoted, or each up to a NUL. */
export const listedPaths = (text: string, nul: boolean): string[] =>
  nul ? text.split('\0').filter(Boolean) : splitLines(text).map((line) => unquotePath(line.replace(/\r$/, '')));

/** The paths that were typed, or those of `--pathspec-from-file`. */
export function* pathsGiven(
  { proc }: Repository,
  { pathspecFromFile: file, pathspecFileNul: nul }: OptionValues<typeof PATHSPEC_FILE_OPTIONS>,
  typed: string[],
): Task<string[]> {
  if (file === undefined && nul) throw fatal("the option '--pathspec-file-nul' requires '--pathspec-from-file'");
  if (file === undefined) return typed;
  if (typed.length > 0) throw fatal("'--pathspec-from-file' and pathspec arguments cannot be used together");
  return listedPaths(yield* readText(proc, file), nul);
}

/** Fails if more than one of the options is given. The keys are their names. */
export function checkExclusive(options: Readonly<Record<string, unknown>>): void {
  const [first, second] = Object.keys(options).filter((name) => options[name] || options[name] === '');
  if (second) throw fatal(`options '${first}' and '${second}' cannot be used together`);
}

/** `--progress`, which is accepted although no progress is shown. */
export const PROGRESS = { long: ['progress'], help: 'accepted: no progress is shown' } as const;
export const NO_SUBMODULES = { help: 'leave submodules alone, which is always so' } as const;

export const SIGN_OPTION = {
  short: 'S',
  value: 'KEY',
  implied: '',
  parse(): never {
    throw fatal('signing is not supported');
  },
  help: 'fail: nothing can be signed here',
} as const;

/**
 * Throws where the configuration asks for a signature, which we cannot make, unless signing was turned off by an
 * option.
 */
export function refuseSigning({ config }: Repository, setting: string, isDeclined: boolean): void {
  if (!isDeclined && config.flag(setting)) throw fatal(`signing is not supported, but ${setting} is set`);
}

/** Takes the paths on standard input one by one, so that a program can wait for each answer. */
export function* forEachListedPath({ proc }: Repository, nul: boolean, use: (path: string) => Task): Task {
  let rest = '';
  for (let text = yield* proc.stdin.readText(); text !== null || rest; text = yield* proc.stdin.readText()) {
    rest += text ?? '';
    const end = text === null ? rest.length : rest.lastIndexOf(nul ? '\0' : '\n') + 1;
    for (const path of listedPaths(rest.slice(0, end), nul)) yield* use(path);
    rest = rest.slice(end);
  }
}
