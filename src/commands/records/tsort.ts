import { CommandError, defineCommand, type Process, readText, type Task } from '../../kernel/index.ts';
import { compareText } from '../../text/characters.ts';

interface Item {
  readonly name: string;
  readonly successors: Item[];
  /** How many items must still come before it. */
  waitsFor: number;
}

export const tsort = defineCommand({
  name: 'tsort',
  summary: 'Read pairs of words, and print the words so that the first of each pair comes before the second.',
  usage: '[FILE]',
  operands: [0, 1],
  *run(proc, _options, [name = '-']) {
    const text = yield* readText(proc, name);
    const byName = new Map<string, Item>();
    let first: Item | undefined;
    for (const [word] of text.matchAll(/[^ \t\n]+/g)) {
      proc.reserve(byName.has(word) ? 8 : 160);
      const item = byName.get(word) ?? { name: word, successors: [], waitsFor: 0 };
      byName.set(word, item);
      if (first && first !== item) {
        first.successors.push(item);
        item.waitsFor++;
      }
      first = first ? undefined : item;
      if (proc.due()) yield;
    }
    if (first) throw new CommandError(`${name}: input contains an odd number of tokens`);
    const left = new Set([...byName.values()].sort((a, b) => compareText(a.name, b.name)));
    while (left.size > 0) {
      const ready = [...left].filter(({ waitsFor }) => waitsFor === 0);
      for (const item of ready) {
        proc.stdout.print(`${item.name}\n`);
        left.delete(item);
        for (const next of item.successors.toReversed()) if (--next.waitsFor === 0) ready.push(next);
        if (proc.due()) yield;
      }
      if (left.size === 0) return;
      proc.fail(`${name}: input contains a loop:`);
      yield* breakLoop(proc, [...left]);
    }
  },
});

/**
 * Reports one loop and removes one of its pairs. Every item left has a predecessor, so walking backwards must reach a
 * loop.
 */
function* breakLoop(proc: Process, items: Item[]): Task {
  const path = [items[0]];
  for (let at = 1; ; at++) {
    if (proc.due()) yield;
    const item = items[at % items.length];
    const head = path[path.length - 1];
    const pair = item.successors.lastIndexOf(head);
    if (pair < 0) continue;
    const start = path.indexOf(item, 1);
    if (start > 0) {
      for (const { name } of path.slice(start).reverse()) proc.warn(name);
      item.successors.splice(pair, 1);
      head.waitsFor--;
      return;
    }
    path.push(item);
  }
}
