// The patterns of .gitignore files.
import { compileGlob, type Glob } from './glob/index.ts';

export interface IgnoreRule {
  /** As written, with any `!`. */
  readonly pattern: string;
  /** From 1. */
  readonly line: number;
  /** It takes back what an earlier rule ignored. */
  readonly negated: boolean;
}

export interface IgnoreOptions {
  readonly ignoreCase?: boolean;
  /** `{a,b}` offers a choice, as it does for ripgrep. */
  readonly braces?: boolean;
}

/** One name of a pattern; none for `**`, which stands for any number of names. */
type Segment = Glob | undefined;

interface CompiledRule {
  readonly rule: IgnoreRule;
  readonly segments: readonly Segment[];
  /** It has a slash, so it must match the whole path and not only the last name. */
  readonly anchored: boolean;
  readonly directoriesOnly: boolean;
}

const MAX_CHOICES = 1000;

function expandBraces(pattern: string): string[] {
  const expanded: string[] = [];
  const pending = [pattern];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const [, before, choices, after] = /^(.*?)(?<!\\)\{([^{}]*)\}(.*)$/.exec(next) ?? [];
    if (choices === undefined || expanded.length > MAX_CHOICES) expanded.push(next);
    else for (const choice of choices.split(',')) pending.push(before + choice + after);
  }
  return expanded;
}

function matchesNames(segments: readonly Segment[], names: readonly string[]): boolean {
  if (!segments.includes(undefined)) {
    return segments.length === names.length && segments.every((segment, i) => segment?.matches(names[i]));
  }
  /** For each count of names, whether the segments so far can match that many. */
  let reached = [true, ...names.map(() => false)];
  for (const segment of segments) {
    const first = reached.indexOf(true);
    if (first < 0) return false;
    reached = reached.map((_, i, last) =>
      segment ? i > 0 && last[i - 1] && segment.matches(names[i - 1]) : i >= first,
    );
  }
  return reached[names.length];
}

/** The rules of one file. */
export class IgnoreRules {
  readonly #rules: CompiledRule[] = [];

  constructor(text: string, { ignoreCase, braces }: IgnoreOptions = {}) {
    for (const [index, line] of text
      .replace(/^\ufeff/, '')
      .split(/\r?\n/)
      .entries()) {
      const pattern = line.replace(/(?<![\\ ]) +$|(?<=\\ ) +$/, '');
      if (pattern === '' || pattern[0] === '#') continue;
      const rule = { pattern, line: index + 1, negated: pattern[0] === '!' };
      const body = rule.negated ? pattern.slice(1) : pattern;
      for (const choice of braces ? expandBraces(body) : [body]) {
        const path = choice.replace(/\/$/, '');
        // A trailing `**` means what is inside, not the directory itself.
        const names = path
          .replace(/^\//, '')
          .replace(/(?<=^|\/)\*\*$/, '**/*')
          .split('/');
        const segments = names.map((name) => (name === '**' ? undefined : compileGlob(name, { ignoreCase })));
        this.#rules.push({
          rule,
          segments,
          anchored: names.length > 1 || path[0] === '/',
          directoriesOnly: path !== choice,
        });
      }
    }
  }

  /**
   * The last rule that matches a path, which is relative to the file's directory. It does not look at the path's
   * parents: a walk does not enter an ignored directory.
   */
  match(path: string, isDirectory: boolean): IgnoreRule | undefined {
    if (this.#rules.length === 0) return undefined;
    const name = path.slice(path.lastIndexOf('/') + 1);
    let names: string[] | undefined;
    return this.#rules.findLast(({ segments, anchored, directoriesOnly }) => {
      if (directoriesOnly && !isDirectory) return false;
      if (!anchored) return segments[0]?.matches(name);
      names ??= path.split('/');
      return matchesNames(segments, names);
    })?.rule;
  }
}
