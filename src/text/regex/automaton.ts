// Builds an automaton for a pattern and explores it, to find whether a backtracking engine would be slow or would miss
// the longest match.
import { spellSet } from './spell.ts';
import { type Assertion, type CharNode, type RegexNode, type SetNode, setNode, spellCode } from './tree.ts';

type State =
  | { readonly kind: 'accept' }
  | { readonly kind: 'step'; readonly set: string; readonly next: number }
  | { readonly kind: 'assert'; readonly test: Assertion; readonly next: number }
  /** The first way is the one that a backtracker tries first. */
  | { readonly kind: 'fork'; readonly ways: number[] };

export interface BacktrackingRisks {
  /** Some text leads to one place in the pattern in two ways, so a backtracker does work twice. */
  ambiguous: boolean;
  /** On some text a backtracker stops at a match that is not the longest. */
  stopsShort: boolean;
}

const ACCEPT = 0;
const MAX_STATES = 1500;
const MAX_SITUATIONS = 600;
/** A longer count behaves like an open-ended one, as far as these findings go. */
const MAX_COPIES = 64;
/**
 * Sample characters, one of each broad class. Together with those that the pattern names, they stand for all of
 * Unicode.
 */
const SAMPLES = [...Array(128).keys(), 0xa0, 0xc9, 0xe9, 0x301, 0x660, 0x2003, 0x20ac, 0x4e2d, 0xdc80];

function build(root: RegexNode): { states: State[]; start: number } {
  const states: State[] = [{ kind: 'accept' }];
  const add = (state: State): number => states.push(state) - 1;
  const setOf = (node: CharNode | SetNode): string =>
    spellSet(node.kind === 'set' ? node : setNode(spellCode(node.code)));

  function link(node: RegexNode, next: number): number {
    if (states.length > MAX_STATES) return next;
    switch (node.kind) {
      case 'char':
      case 'set':
        return add({ kind: 'step', set: setOf(node), next });
      case 'sequence':
        return node.items.reduceRight((after, item) => link(item, after), next);
      case 'choice':
        return add({ kind: 'fork', ways: node.items.map((item) => link(item, next)) });
      case 'assert':
        return add({ kind: 'assert', test: node.test, next });
      case 'group':
        return link(node.body, next);
      case 'repeat': {
        let entry = next;
        if (node.max > MAX_COPIES) {
          const ways: number[] = [];
          entry = add({ kind: 'fork', ways });
          ways.push(link(node.body, entry), next);
        } else {
          for (let i = node.min; i < node.max; i++) entry = add({ kind: 'fork', ways: [link(node.body, entry), next] });
        }
        for (let i = 0; i < Math.min(node.min, MAX_COPIES); i++) entry = link(node.body, entry);
        return entry;
      }
      default:
        return next;
    }
  }

  return { start: link(root, ACCEPT), states };
}

/** For each kind of character that the pattern can tell apart, the sets that hold it. */
function alphabetOf(states: State[], ignoreCase: boolean): Set<string>[] {
  const sets = [...new Set(states.flatMap((state) => (state.kind === 'step' ? [state.set] : [])))];
  const named = [...sets.join('').matchAll(/\\u\{(\w{2,})\}/g)].map(([, hex]) => Number.parseInt(hex, 16));
  const codes = new Set([...SAMPLES, ...named.flatMap((code) => [code - 1, code, Math.min(code + 1, 0x10ffff)])]);
  const testers = sets.map((set) => new RegExp(set, ignoreCase ? 'iu' : 'u'));
  const letters = new Map<string, Set<string>>();
  for (const code of codes) {
    const char = String.fromCodePoint(code);
    const holders = sets.filter((_set, i) => testers[i].test(char));
    if (holders.length > 0) letters.set(holders.join(), new Set(holders));
  }
  return [...letters.values()];
}

/** Every way in which the assertions might come out at one place. */
function outcomesOf(states: State[]): Assertion[][] {
  const tests = new Set(states.flatMap((state) => (state.kind === 'assert' ? [state.test] : [])));
  return [...tests].reduce<Assertion[][]>((all, test) => all.flatMap((holding) => [holding, [...holding, test]]), [[]]);
}

/**
 * Visits every situation that some text can lead to. A situation is a set of places in the pattern: `tried`, in the
 * order in which a backtracker tries them, and `skipped`, which it never reaches because it finds a match first. Where
 * there are too many situations, it assumes the worst.
 */
export function explore(root: RegexNode, ignoreCase: boolean): BacktrackingRisks {
  const worst = { ambiguous: true, stopsShort: true };
  const { states, start } = build(root);
  if (states.length > MAX_STATES) return worst;
  const alphabet = alphabetOf(states, ignoreCase);
  const outcomes = outcomesOf(states);
  const findings = { ambiguous: false, stopsShort: false };

  function follow(id: number, holding: Assertion[], seen: Set<number>, reached: number[]): void {
    const state = states[id];
    if (seen.has(id)) {
      findings.ambiguous = true;
      return;
    }
    seen.add(id);
    if (state.kind === 'fork') for (const way of state.ways) follow(way, holding, seen, reached);
    else if (state.kind !== 'assert') reached.push(id);
    else if (holding.includes(state.test)) follow(state.next, holding, seen, reached);
  }

  function advance(ids: number[], letter: Set<string>): number[] {
    const after: number[] = [];
    for (const id of ids) {
      const state = states[id];
      if (state.kind === 'step' && letter.has(state.set)) after.push(state.next);
    }
    return after;
  }

  const situations = new Map([['', { tried: [start], skipped: [] as number[] }]]);
  for (const [key, situation] of situations) {
    if (situations.size > MAX_SITUATIONS) return worst;
    for (const holding of outcomes) {
      if (key !== '' && holding.includes('textStart')) continue;
      const seen = new Set<number>();
      const tried: number[] = [];
      const skipped: number[] = [];
      for (const id of situation.tried) follow(id, holding, seen, tried);
      for (const id of situation.skipped) follow(id, holding, seen, skipped);
      if (skipped.includes(ACCEPT)) findings.stopsShort = true;
      if (holding.includes('textEnd')) continue;
      if (tried.includes(ACCEPT)) skipped.push(...tried.splice(tried.indexOf(ACCEPT)));
      for (const letter of alphabet) {
        const next = { tried: advance(tried, letter), skipped: advance(skipped, letter).sort() };
        if (next.tried.length + next.skipped.length > 0) situations.set(`${next.tried}/${next.skipped}`, next);
      }
    }
  }
  return findings;
}
