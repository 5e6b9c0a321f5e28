// Turns a recipe into commands and runs them.
import { asSystemError } from '../../fs/errors.ts';
import type { Process, Task } from '../../kernel/index.ts';
import type { MakeContext } from './context.ts';
import type { MakeFlags } from './options.ts';
import type { Recipe } from './rules.ts';
import { bind, type VariableScope } from './variables.ts';
import { directoryOf, fileOf } from './words.ts';

export interface RecipeCommand {
  readonly text: string;
  readonly place: string;
  readonly silent: boolean;
  readonly mayFail: boolean;
  /** It runs even under -n, -t and -q. */
  readonly recursive: boolean;
}

export function automaticScope(
  outer: VariableScope,
  name: string,
  stem: string,
  all: string[] = [],
  newer: string[] = [],
  orderOnly: string[] = [],
): VariableScope {
  const once = (names: string[]): string[] => [...new Set(names)];
  const lists = {
    '@': [name],
    '*': [stem],
    '<': all.slice(0, 1),
    '^': once(all),
    '+': all,
    '?': once(newer),
    '|': once(orderOnly),
  };
  return bind(
    outer,
    Object.entries(lists).flatMap(([key, names]): [string, string][] => [
      [key, names.join(' ')],
      [`${key}D`, names.map((one) => directoryOf(one).slice(0, -1) || '.').join(' ')],
      [`${key}F`, names.map(fileOf).join(' ')],
    ]),
  );
}

const PREFIX = /^[\s@+-]*/;

export function* expandRecipe(
  make: MakeContext,
  name: string,
  recipe: Recipe,
  scope: VariableScope,
): Task<RecipeCommand[]> {
  const { rules, flags } = make;
  const commands: RecipeCommand[] = [];
  for (const { text, place } of recipe) {
    make.place = place;
    // A line can expand to several, which all take its prefix.
    for (const line of (yield* make.expand(text, scope)).split(/(?<!\\)\n/)) {
      const prefix = `${PREFIX.exec(text)}${PREFIX.exec(line)}`;
      commands.push({
        text: line.replace(PREFIX, ''),
        place,
        silent: prefix.includes('@') || flags.silent || rules.covers('.SILENT', name),
        mayFail: prefix.includes('-') || flags.ignoreErrors || rules.covers('.IGNORE', name),
        recursive: prefix.includes('+') || /\$(\(MAKE\)|\{MAKE\})/.test(text),
      });
    }
  }
  make.place = undefined;
  if (!rules.declares('.ONESHELL')) return commands.filter(({ text }) => text !== '');
  const text = commands.map((command) => command.text).join('\n');
  return text.trim() ? [{ ...commands[0], text, recursive: commands.some(({ recursive }) => recursive) }] : [];
}

export interface RecipeJob {
  readonly name: string;
  readonly commands: RecipeCommand[];
  readonly shell: string[];
  readonly env: Map<string, string>;
  /** A failure goes unreported, as for an optional makefile. */
  readonly quiet: boolean;
}

export function* runCommands(
  proc: Process,
  flags: MakeFlags,
  { name, commands, shell, env, quiet }: RecipeJob,
): Task<number> {
  for (const { text, place, silent, mayFail, recursive } of commands) {
    if (flags.touch && !recursive) continue;
    if (flags.question && !recursive) return 1;
    if (flags.dryRun || !silent) yield* proc.stdout.write(`${text}\n`);
    if (flags.dryRun && !recursive) continue;
    let status = 127;
    try {
      status = yield* proc.run([...shell, text], { env });
    } catch (error) {
      proc.warn(`${shell[0]}: ${asSystemError(error).message}`);
    }
    if (status === 0) continue;
    if (flags.question && status === 1) return 1;
    const message = `[${place}: ${name}] Error ${status}`;
    if (!quiet && !(mayFail && flags.silent)) proc.warn(mayFail ? `${message} (ignored)` : `*** ${message}`);
    if (!mayFail) return 2;
  }
  return 0;
}
