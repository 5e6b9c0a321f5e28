import { wantsOutput } from '../diff/options.ts';
import { fatal } from '../errors.ts';
import { LOG_DEFAULTS, LOG_OPTIONS, LogPrinter, logSettings } from '../history/log-printer.ts';
import { select } from '../history/selection.ts';
import { walk } from '../history/walk.ts';
import { TREE } from '../store/entries.ts';
import { identityOf } from '../store/signatures.ts';
import { readTree } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';

export const show = defineSubcommand({
  name: 'show',
  summary: 'Show commits, tags, trees and files.',
  usage: '[OBJECT]... [--] [PATH]...',
  needs: 'repository',
  numberOption: 'maxCount',
  exactNames: true,
  options: { ...LOG_OPTIONS, quiet: { short: 'q', help: 'the same as -s' } },
  defaults: LOG_DEFAULTS,
  *run(repo, typed, operands, details) {
    const { objects } = repo;
    const options = { ...typed, ...logSettings(repo, typed, details) };
    if (options.graph) throw fatal("options '--no-walk' and '--graph' cannot be used together");
    const printer = new LogPrinter(repo, {
      ...options,
      cc: !options.diffMerges || options.cc,
      patch: options.patch || !wantsOutput(options),
      noPatch: options.noPatch || options.quiet,
    });
    const selection = yield* select(repo, operands, details);
    if (options.maxCount !== undefined || options.doWalk || selection.tips.some(({ excluded }) => excluded)) {
      for (const stop of yield* walk(repo, selection, options)) yield* printer.print(stop);
      return printer.status;
    }
    const shown = new Set<string>();
    for (let { oid, name } of selection.tips) {
      for (; objects.typeOf(oid) === 'tag'; oid = objects.tag(oid).object) {
        const { name: label, tagger, message } = objects.tag(oid);
        const about =
          printer.pretty.name === 'oneline' || !tagger.name
            ? ''
            : `Tagger: ${identityOf(tagger)}\n${printer.pretty.name === 'medium' ? `Date:   ${printer.pretty.date(tagger)}\n` : ''}`;
        printer.printOther(`tag ${label}\n${about}\n${message}`);
      }
      const type = objects.typeOf(oid);
      if (type === 'blob') yield* repo.proc.stdout.write(yield* objects.body(oid, type));
      else if (type === 'tree')
        printer.printOther(
          `tree ${name}\n\n${lines(readTree(objects, oid), ([child, { mode }]) => (mode === TREE ? `${child}/` : child))}`,
        );
      else if (!shown.has(oid))
        for (const stop of yield* walk(repo, { ...selection, tips: [{ oid, name }] }, { ...options, noWalk: 'sorted' }))
          yield* printer.print(stop);
      shown.add(oid);
    }
    return printer.status;
  },
});
