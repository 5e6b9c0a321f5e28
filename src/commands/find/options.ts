// The primaries that set how the search goes. They are always true.
import { CommandError } from '../../kernel/index.ts';
import { toEpochMs, toLocalTime } from '../../text/dates/index.ts';
import { quoteArgument } from '../../text/quote.ts';
import type { RegexDialect } from '../../text/regex/index.ts';
import { always, type FindRun, type Primary } from './find-run.ts';

const DIALECTS: [RegexDialect, string][] = [
  ['emacs', 'findutils-default emacs'],
  ['basic', 'ed grep sed posix-basic posix-minimal-basic'],
  ['extended', 'egrep posix-egrep posix-extended'],
  ['awk', 'awk gnu-awk posix-awk'],
];

const option =
  (apply?: (search: FindRun, name: string) => unknown): Primary =>
  (search, name) => {
    apply?.(search, name);
    return always;
  };

const depthOption = (key: 'minDepth' | 'maxDepth'): Primary =>
  option((search, name) => {
    const text = search.take(name);
    if (!/^\d+$/.test(text))
      throw new CommandError(`Expected a positive decimal integer argument to ${name}, but got ${quoteArgument(text)}`);
    search[key] = Number(text);
  });

const depthFirst = option((search) => {
  search.depthFirst = true;
});

export const OPTIONS: Record<string, Primary> = {
  '-mindepth': depthOption('minDepth'),
  '-maxdepth': depthOption('maxDepth'),
  '-depth': depthFirst,
  '-d': depthFirst,
  '-follow': option((search) => {
    search.follow = 'all';
  }),
  '-files0-from': option((search, name) => {
    search.rootsFrom = search.take(name);
  }),
  '-daystart': option((search) => {
    const timeZone = search.proc.env.get('TZ');
    const today = toLocalTime(Date.now(), timeZone);
    search.originMs = toEpochMs({ ...today, hour: 24, minute: 0, second: 0 }, timeZone);
  }),
  '-regextype': option((search, name) => {
    const text = search.take(name);
    const [dialect] = DIALECTS.find(([, names]) => names.split(' ').includes(text)) ?? [];
    const known = DIALECTS.flatMap(([, names]) => names.split(' ').map(quoteArgument)).join(', ');
    if (!dialect)
      throw new CommandError(`Unknown regular expression type ${quoteArgument(text)}; valid types are ${known}.`);
    search.dialect = dialect;
  }),
  // There is one file system, it cannot change under a visit, and there are no warnings to turn off.
  '-mount': option(),
  '-xdev': option(),
  '-noleaf': option(),
  '-ignore_readdir_race': option(),
  '-noignore_readdir_race': option(),
  '-warn': option(),
  '-nowarn': option(),
};
