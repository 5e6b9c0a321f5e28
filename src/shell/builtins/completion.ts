import { withEntry } from '../state/shell.ts';
import { quoteForTrace } from '../syntax/quote.ts';
import { defineBuiltin, forEachOperand, printLines } from './define.ts';

const SPEC_FLAGS = 'abcdefgjkuvo:A:G:W:F:X:P:S:';

export const compgen = defineBuiltin({
  name: 'compgen',
  usage:
    '[-abcdefgjkuv] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-X filterpat] [-P prefix] [-S suffix] [word]',
  summary: 'Print the completions of a word.',
  flags: SPEC_FLAGS,
  *run(sh, [word = ''], flags) {
    const { printCompletions } = yield* sh.proc.await(import('./candidates.ts'));
    return yield* printCompletions(sh, word, flags);
  },
});

export const complete = defineBuiltin({
  name: 'complete',
  usage: '[-pr] [option ...] [name ...]',
  summary: 'Record or list how commands are completed. The terminal does not use the records.',
  flags: `${SPEC_FLAGS}prC:DEI`,
  run(sh, names, flags) {
    const lists = flags.has('p') || flags.size === 0;
    const recorded = [...sh.settings.keys()]
      .filter((key) => key.startsWith('complete '))
      .map((key) => key.slice('complete '.length));
    const spec = [...flags].map(([letter, value]) => `-${letter} ${value && `${quoteForTrace(value)} `}`).join('');
    return forEachOperand(sh, 'complete', names.length > 0 || !(lists || flags.has('r')) ? names : recorded, (name) => {
      if ((lists || flags.has('r')) && !recorded.includes(name)) return `${name}: no completion specification`;
      if (lists) printLines(sh, [`complete ${sh.settings.get(`complete ${name}`)}${name}`]);
      else sh.settings = withEntry(sh.settings, `complete ${name}`, flags.has('r') ? undefined : spec);
      return undefined;
    });
  },
});
