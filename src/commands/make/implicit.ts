// Finds the pattern rule, or the chain of them, that makes a file.
import type { Task } from '../../kernel/index.ts';
import type { MakeContext } from './context.ts';
import { automaticScope } from './recipes.ts';
import { type MakeTarget, type PatternRule, type Prerequisite, prerequisitesOf } from './rules.ts';
import type { VariableScope } from './variables.ts';
import { directoryOf, fillPattern, isPattern, stemOf } from './words.ts';

interface Candidate {
  readonly rule: PatternRule;
  readonly pattern: string;
  readonly stem: string;
  /** The name's directory, if the pattern has no slash and so is matched against the rest only. */
  readonly directory: string;
}

function candidatesFor(make: MakeContext, name: string, used: PatternRule[]): Candidate[] {
  const all: Candidate[] = [];
  for (const rule of make.rules.patterns.values()) {
    if (used.includes(rule) || (rule.recipe.length === 0 && rule.prerequisites.length > 0)) continue;
    for (const pattern of rule.targets) {
      const directory = pattern.includes('/') ? '' : directoryOf(name.replace(/\/$/, ''));
      const stem = stemOf(pattern, name.slice(directory.length));
      if (stem) all.push({ rule, pattern, stem, directory });
    }
  }
  const isSpecific = used.length > 0 || all.some(({ pattern }) => pattern !== '%');
  return all
    .filter(({ rule, pattern }) => rule.recipe.length > 0 && (pattern !== '%' || rule.terminal || !isSpecific))
    .sort((a, b) => a.directory.length + a.stem.length - b.directory.length - b.stem.length);
}

/** Gives the target a recipe where some pattern rule fits, and says whether one did. */
export function* applyPatternRule(
  make: MakeContext,
  target: MakeTarget,
  scope: VariableScope,
  used: PatternRule[] = [],
): Task<boolean> {
  const { rules, proc } = make;
  const candidates = candidatesFor(make, target.name, used);
  for (const mayChain of [false, true]) {
    for (const { rule, pattern, stem, directory } of candidates) {
      if (mayChain && rule.terminal) continue;
      const fill = (text: string): string => (isPattern(text) ? directory + fillPattern(text, stem) : text);
      let needed: Prerequisite[] = rule.prerequisites.map((one) => ({ ...one, name: fill(one.name) }));
      if (needed[0]?.deferred) {
        const text = rule.prerequisites[0].name.replace(/%(?=[^\s,)]*(\s|$))/g, () => '$*');
        needed = prerequisitesOf(
          proc.fs,
          yield* make.expand(text, automaticScope(scope, target.name, directory + stem)),
        );
      }
      const missing = needed.filter(({ name }) => !rules.targets.has(name) && !rules.locate(proc.fs, name));
      if (missing.length > 0 && !mayChain) continue;
      const links: MakeTarget[] = missing.map(({ name }) => ({ name, prerequisites: [], chained: true }));
      let fits = true;
      for (const link of links) fits &&= yield* make.nest(applyPatternRule(make, link, scope, [...used, rule]));
      if (!fits) continue;
      for (const link of links) rules.targets.set(link.name, link);
      target.prerequisites = [...needed, ...target.prerequisites];
      Object.assign(target, { pattern, recipe: rule.recipe, stem: directory + stem, group: rule.targets.map(fill) });
      return true;
    }
  }
  return false;
}
