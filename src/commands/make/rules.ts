// What the makefiles say about targets.
import type { Files } from '../../fs/files.ts';
import { joinPath } from '../../fs/paths.ts';
import type { VariableTable } from './variables.ts';
import { findOutside, globbedNames, stemOf, timeOf } from './words.ts';

/** Each line of a recipe, and its `file:line`. */
export type Recipe = { readonly text: string; readonly place: string }[];

export interface Prerequisite {
  readonly name: string;
  readonly orderOnly?: boolean;
  /** Under `.SECONDEXPANSION`, the name is a whole list that is yet to be expanded. */
  readonly deferred?: boolean;
}

export interface MakeTarget {
  readonly name: string;
  prerequisites: Prerequisite[];
  /** It stands on the left of a rule. */
  hasRule?: boolean;
  recipe?: Recipe;
  stem?: string;
  /** Its `::` rules, each of which is judged alone. */
  parts?: MakeTarget[];
  /** All the targets that one run of the recipe makes. */
  group?: string[];
  /** No makefile mentions it: it is a link in a chain of pattern rules. */
  chained?: boolean;
  /** The pattern of the rule that makes it. */
  pattern?: string;
  variables?: VariableTable;
}

export interface PatternRule {
  readonly targets: string[];
  readonly prerequisites: Prerequisite[];
  readonly recipe: Recipe;
  readonly terminal?: boolean;
}

export function prerequisitesOf(fs: Files, text: string): Prerequisite[] {
  const bar = findOutside(text, '|');
  const normal = globbedNames(fs, bar < 0 ? text : text.slice(0, bar)).map((name) => ({ name }));
  return bar < 0
    ? normal
    : [...normal, ...globbedNames(fs, text.slice(bar + 1)).map((name) => ({ name, orderOnly: true }))];
}

const signatureOf = ({ targets, prerequisites }: PatternRule): string =>
  `${targets}:${prerequisites.map(({ name }) => name)}`;

export class RuleBase {
  readonly targets = new Map<string, MakeTarget>();
  readonly patternVariables = new Map<string, VariableTable>();
  readonly patterns = new Map<string, PatternRule>();
  searchPaths: { pattern: string; directories: string[] }[] = [];
  readonly #lists = new Map<string, Set<string>>();

  target(name: string): MakeTarget {
    const target = this.targets.get(name) ?? { name, prerequisites: [] };
    this.targets.set(name, target);
    return target;
  }

  get suffixes(): string[] {
    return this.targets.get('.SUFFIXES')?.prerequisites.map(({ name }) => name) ?? [];
  }

  declares(special: string): boolean {
    return this.targets.get(special)?.hasRule === true;
  }

  /** Whether a special target such as `.PHONY` names a file. Ask only after all makefiles are read. */
  lists(special: string, name = ''): boolean {
    const names = this.#lists.get(special) ?? new Set(this.targets.get(special)?.prerequisites.map((one) => one.name));
    this.#lists.set(special, names);
    return names.has(name);
  }

  /** As `lists`, for the special targets that apply to all files when they name none. */
  covers(special: string, name?: string): boolean {
    return this.declares(special) && (this.target(special).prerequisites.length === 0 || this.lists(special, name));
  }

  addPattern(rule: PatternRule): void {
    this.patterns.delete(signatureOf(rule));
    this.patterns.set(signatureOf(rule), rule);
  }

  /** Turns `.c.o:` into `%.o: %.c`, unless such a pattern rule has been written. */
  convertSuffixRules(): void {
    const { suffixes } = this;
    for (const from of suffixes) {
      this.addPattern({
        targets: [`%${from}`],
        prerequisites: [],
        recipe: this.patterns.get(`%${from}:`)?.recipe ?? [],
      });
      for (const to of ['', ...suffixes]) {
        const recipe = this.targets.get(from + to)?.recipe;
        const rule = recipe && { targets: [`%${to}`], prerequisites: [{ name: `%${from}` }], recipe };
        if (rule && !this.patterns.has(signatureOf(rule))) this.addPattern(rule);
      }
    }
  }

  /** Where a file is, here or on the search paths. */
  locate(fs: Files, name: string): string | undefined {
    if (timeOf(fs, name) !== undefined) return name;
    if (name.startsWith('/')) return undefined;
    return this.searchPaths
      .flatMap(({ pattern, directories }) => (stemOf(pattern, name) === undefined ? [] : directories))
      .map((directory) => joinPath(directory, name))
      .find((path) => timeOf(fs, path) !== undefined || this.declares(path));
  }
}
