import { compareText } from '../../../text/characters.ts';
import { Pretty } from '../history/pretty.ts';
import { select } from '../history/selection.ts';
import { WALK_OPTIONS, walk } from '../history/walk.ts';
import { identityOf } from '../store/signatures.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';

export const shortlog = defineSubcommand({
  name: 'shortlog',
  summary: 'Group commits by author.',
  usage: '[REVISION]... [--] [PATH]...',
  needs: 'repository',
  numberOption: 'maxCount',
  options: {
    ...WALK_OPTIONS,
    numbered: { short: 'n', help: 'sort by the count of commits' },
    summary: { short: 's', help: 'print only the counts' },
    email: { short: 'e', help: 'show addresses' },
    format: { value: 'FORMAT', default: '%s', help: 'describe each commit so' },
  },
  *run(repo, options, operands, details) {
    const pretty = new Pretty(repo, options);
    const subjects = new Map<string, string[]>();
    for (const stop of (yield* walk(repo, yield* select(repo, operands, details), options)).reverse()) {
      const name = options.email ? identityOf(stop.commit.author) : stop.commit.author.name;
      if (!subjects.get(name)?.push(pretty.format(stop))) subjects.set(name, [pretty.format(stop)]);
    }
    const groups = [...subjects].sort(
      ([a, x], [b, y]) => (options.numbered && y.length - x.length) || compareText(a, b),
    );
    repo.print(
      lines(groups, ([name, list]) =>
        options.summary
          ? `${`${list.length}`.padStart(6)}\t${name}`
          : `${name} (${list.length}):\n${lines(list, (subject) => `      ${subject}`)}`,
      ),
    );
  },
});
