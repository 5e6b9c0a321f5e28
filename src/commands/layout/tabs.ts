// expand and unexpand. As in GNU's, each byte of a character takes a column.

import { CommandError, checkStringLength, defineCommand } from '../../kernel/index.ts';
import { BLOCK_SIZE } from '../../kernel/input.ts';
import { quoteArgument } from '../../text/quote.ts';
import { mapLines } from './map-lines.ts';

/** The first stop after a column, or nothing beyond the last. */
type NextStop = (column: number) => number | undefined;

const [BACKSPACE, TAB, SPACE] = [8, 9, 32];
const NOTES = 'LIST is the distance between stops, or their columns. Its last item may be /N or +N for further stops.';

function parseStops(lists: string[]): NextStop {
  const items = lists.flatMap((list) => list.split(/[, \t]+/)).filter(Boolean);
  const further = /^[/+]\d+$/.test(items.at(-1) ?? '') ? items.pop() : undefined;
  const stops = items.map((item, i) => {
    if (!/^\d+$/.test(item))
      throw new CommandError(`tab size contains invalid character(s): ${quoteArgument(item.replace(/^\d+/, ''))}`);
    if (Number(item) === 0) throw new CommandError('tab size cannot be 0');
    if (Number(item) <= Number(items[i - 1])) throw new CommandError('tab sizes must be ascending');
    return Number(item);
  });
  const step = Number(further?.slice(1)) || (stops.length <= 1 ? (stops[0] ?? 8) : undefined);
  const origin = further?.startsWith('+') ? (stops.at(-1) ?? 0) : 0;
  return (column) => stops.find((stop) => stop > column) ?? (step && column + step - ((column - origin) % step));
}

/** `-4` and `-4,8` stand for a list of stops. */
const rewriteNumbers = (option: string) => (args: readonly string[]) =>
  args.map((arg) => arg.replace(/^-(\d[\d,]*)$/, `${option}$1`));

export const expand = defineCommand({
  name: 'expand',
  summary: 'Turn tabs into spaces.',
  options: {
    initial: { short: 'i', help: 'only at the start of a line' },
    tabs: { short: 't', value: 'LIST', repeats: true, help: 'use these stops instead of every 8 columns' },
  },
  notes: NOTES,
  rewrite: rewriteNumbers('-t'),
  *run(proc, { initial, tabs }, operands) {
    const nextStop = parseStops(tabs);
    let column = 0;
    let converts = true;
    function* expandTabs(line: string): Generator<string> {
      let text = '';
      let copied = 0;
      for (let at = 0; at < line.length; at++) {
        const code = line.charCodeAt(at);
        if (code !== TAB) {
          column = code === BACKSPACE ? Math.max(0, column - 1) : column + 1;
          converts &&= !initial || code === SPACE;
          continue;
        }
        const stop = nextStop(column) ?? column + 1;
        checkStringLength(proc.limits, stop);
        text += line.slice(copied, at) + (converts ? ' '.repeat(stop - column) : '\t');
        copied = at + 1;
        column = stop;
        if (text.length < BLOCK_SIZE) continue;
        yield text;
        text = '';
      }
      if (line.endsWith('\n')) {
        column = 0;
        converts = true;
      }
      yield text + line.slice(copied);
    }
    const needsWork = (line: string): boolean => column > 0 || !converts || line.includes('\t') || !line.endsWith('\n');
    yield* mapLines(
      proc,
      operands,
      (line) => (needsWork(line) ? expandTabs(line) : line),
      (block) => !needsWork(block),
    );
  },
});

export const unexpand = defineCommand({
  name: 'unexpand',
  summary: 'Turn the spaces at the start of each line into tabs.',
  options: {
    all: { short: 'a', help: 'in the whole line' },
    firstOnly: { help: 'only at the start of a line, whatever else is given' },
    tabs: { short: 't', value: 'LIST', repeats: true, help: 'use these stops instead of every 8 columns; implies -a' },
    stops: { value: 'LIST', repeats: true, help: 'as -t, without -a; -N means the same' },
  },
  notes: NOTES,
  rewrite: rewriteNumbers('--stops='),
  *run(proc, { all, firstOnly, tabs, stops }, operands) {
    const nextStop = parseStops([...tabs, ...stops]);
    const convertsAll = (all || tabs.length > 0) && !firstOnly;
    const runs = convertsAll ? /[ \t]+|[\b]|[^ \t\b]+/g : /[ \t]+|.+/gs;
    function* insertTabs(line: string): Generator<string> {
      let column = 0;
      for (const { 0: run, index } of line.matchAll(runs)) {
        if (run[0] !== ' ' && run[0] !== '\t') {
          column = Math.max(0, column + (run === '\b' ? -1 : run.length));
          yield run;
          continue;
        }
        let pendingFrom = 0;
        for (let at = 0; at < run.length; at++) {
          const stop = nextStop(column);
          column = run[at] === '\t' && stop ? stop : column + 1;
          // One space between words stays a space, even just before a stop.
          const isLoneSpace = index > 0 && at === 0 && run[at] === ' ' && (run.length === 1 || !nextStop(column));
          if (column !== stop || isLoneSpace) continue;
          yield '\t';
          pendingFrom = at + 1;
        }
        yield run.slice(pendingFrom);
      }
    }
    const mayChange = convertsAll ? /^ |\t| {2}/ : /^[ \t]/;
    yield* mapLines(proc, operands, (line) => (mayChange.test(line) ? insertTabs(line) : line));
  },
});
