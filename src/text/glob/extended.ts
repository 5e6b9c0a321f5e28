import { nextCharacter, previousCharacter } from '../characters.ts';
import type { Glob } from './matcher.ts';
import type { GlobNode } from './parse.ts';

type Positions = Set<number>;

/** A pattern with groups. It carries the set of all reachable positions forward, so nothing backtracks. */
export class ExtendedGlob implements Glob {
  readonly #nodes: GlobNode[];
  readonly literal = undefined;

  constructor(nodes: GlobNode[]) {
    this.#nodes = nodes;
  }

  matches(text: string): boolean {
    return this.#ends(text, 0).has(text.length);
  }

  matchEnd(text: string, start: number, longest: boolean): number {
    let best = -1;
    for (const end of this.#ends(text, start)) if (best < 0 || end > best === longest) best = end;
    return best;
  }

  suffixStart(text: string, longest: boolean): number {
    const step = longest ? nextCharacter : previousCharacter;
    for (let at = longest ? 0 : text.length; at >= 0 && at <= text.length; at = step(text, at)) {
      if (this.#ends(text, at).has(text.length)) return at;
    }
    return -1;
  }

  nextCandidate(_text: string, from: number): number {
    return from;
  }

  #ends(text: string, start: number): Positions {
    return advanceAll(this.#nodes, text, new Set([start]));
  }
}

function advanceAll(nodes: GlobNode[], text: string, starts: Positions): Positions {
  let positions = starts;
  for (const node of nodes) if (positions.size > 0) positions = advance(node, text, positions);
  return positions;
}

function advance(node: GlobNode, text: string, starts: Positions): Positions {
  if (node.kind === 'group') return advanceGroup(node.operator, node.branches, text, starts);
  const ends: Positions = new Set();
  for (const start of starts) {
    if (node.kind === 'star') {
      for (let at = start; at <= text.length && !ends.has(at); at = nextCharacter(text, at)) ends.add(at);
    } else if (node.kind === 'text') {
      if (text.startsWith(node.text, start)) ends.add(start + node.text.length);
    } else {
      node.set.lastIndex = start;
      if (node.set.test(text)) ends.add(node.set.lastIndex);
    }
  }
  return ends;
}

function advanceGroup(operator: string, branches: GlobNode[][], text: string, starts: Positions): Positions {
  const once = (from: Positions): Positions => new Set(branches.flatMap((nodes) => [...advanceAll(nodes, text, from)]));
  const ends: Positions = new Set(operator === '?' || operator === '*' ? starts : []);
  if (operator === '!') {
    for (const start of starts) {
      const excluded = once(new Set([start]));
      for (let at = start; at <= text.length; at = nextCharacter(text, at)) if (!excluded.has(at)) ends.add(at);
    }
    return ends;
  }
  let frontier = starts;
  do {
    frontier = new Set([...once(frontier)].filter((end) => !ends.has(end)));
    for (const end of frontier) ends.add(end);
  } while (frontier.size > 0 && (operator === '*' || operator === '+'));
  return ends;
}
