import { loadPattern } from '../../../kernel/command/pattern.ts';
import { OptionParser, type OptionValues, type Task } from '../../../kernel/index.ts';
import type { Regex, RegexDialect } from '../../../text/regex/index.ts';
import type { Pickaxe } from '../diff/pickaxe.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import type { Signature } from '../store/signatures.ts';
import { identityOf } from '../store/signatures.ts';
import { integer } from '../subcommand.ts';
import { parseLimit } from './dates.ts';
import type { DecorationSettings } from './decorations.ts';
import { mapIdentity } from './mailmap.ts';
import { REF_SET_OPTIONS } from './selection.ts';

export const DIALECT_OPTIONS = {
  basicRegexp: { short: 'G', group: 'dialect', help: 'take basic regular expressions' },
  extendedRegexp: { short: 'E', group: 'dialect', help: 'take extended regular expressions' },
  fixedStrings: { short: 'F', group: 'dialect', help: 'take plain strings' },
  perlRegexp: { short: 'P', group: 'dialect', help: "take Perl's regular expressions" },
} as const;

export const WALK_OPTIONS = {
  maxCount: { short: 'n', value: 'N', parse: integer, help: 'stop after N commits; also -N' },
  skip: { value: 'N', parse: integer, default: 0, help: 'skip the first N commits' },
  ...REF_SET_OPTIONS,
  reflog: { help: 'take all that the reflogs name' },
  stdin: { help: 'read more revisions from standard input' },
  default: { value: 'REVISION', help: 'start here where no revision is given' },
  since: { long: ['since', 'after', 'since-as-filter', 'max-age'], value: 'DATE', help: 'keep commits from DATE on' },
  until: { long: ['until', 'before', 'min-age'], value: 'DATE', help: 'keep commits up to DATE' },
  author: { value: 'REGEX', repeats: true, help: 'keep commits by this author' },
  committer: { value: 'REGEX', repeats: true, help: 'keep commits by this committer' },
  grep: { value: 'REGEX', repeats: true, help: 'keep commits whose message matches' },
  grepReflog: { value: 'REGEX', repeats: true, help: 'with -g, keep entries whose message matches' },
  allMatch: { help: 'need every --grep to match' },
  invertGrep: { help: 'keep commits whose message does not match' },
  regexpIgnoreCase: { short: 'i', help: 'match in any case' },
  ...DIALECT_OPTIONS,
  basicRegexp: { ...DIALECT_OPTIONS.basicRegexp, short: undefined },
  merges: { help: 'keep only merges' },
  noMerges: { help: 'drop merges' },
  minParents: { value: 'N', parse: integer, default: 0, help: 'keep commits with at least N parents' },
  maxParents: { value: 'N', parse: integer, help: 'keep commits with at most N parents' },
  firstParent: { help: 'follow only first parents' },
  excludeFirstParentOnly: { help: 'exclude along first parents only' },
  ancestryPath: {
    value: 'COMMIT',
    implied: '',
    help: 'keep the kin of COMMIT, or commits that descend from those excluded',
  },
  boundary: { help: 'also show the excluded commits next to the range' },
  cherryMark: { help: 'mark commits whose change is on both sides of A...B' },
  cherry: { help: 'as --right-only --cherry-mark --no-merges' },
  source: { help: 'show the name from which each commit was reached' },
  useMailmap: { long: ['use-mailmap', 'mailmap'], help: 'show and match people as .mailmap names them' },
  simplifyByDecoration: { help: 'keep commits that a reference names' },
  cherryPick: { help: 'drop commits whose change is on both sides of A...B' },
  leftOnly: { help: 'keep the left side of A...B' },
  rightOnly: { help: 'keep the right side of A...B' },
  sparse: { help: 'keep commits that leave the paths alone too' },
  simplifyMerges: { help: 'as --full-history, without the merges that add nothing' },
  fullHistory: { help: 'follow every parent of a merge, whatever the paths' },
  follow: { help: 'follow one file through renames' },
  noWalk: {
    value: 'ORDER',
    implied: 'sorted',
    choices: ['sorted', 'unsorted'],
    group: 'walk',
    help: 'show only the commits named',
  },
  doWalk: { group: 'walk', help: 'undo --no-walk' },
  reverse: { repeats: true, help: 'show the oldest first' },
  authorDateOrder: { group: 'order', help: "as --date-order, by the authors' dates" },
  topoOrder: { group: 'order', help: 'keep lines of history together' },
  dateOrder: { group: 'order', help: 'order by date, but no parent before its children' },
} as const;

export type WalkSettings = OptionValues<typeof WALK_OPTIONS> & Pickaxe & DecorationSettings;

const walkParser = new OptionParser(WALK_OPTIONS);

export const walkSettings = (...args: string[]): WalkSettings => walkParser.parse(args).values;

export function dialectOf({ config }: Repository, flags: OptionValues<typeof DIALECT_OPTIONS>): RegexDialect {
  const dialects = {
    basic: flags.basicRegexp,
    extended: flags.extendedRegexp,
    fixed: flags.fixedStrings,
    perl: flags.perlRegexp,
  };
  const names = Object.keys(dialects) as (keyof typeof dialects)[];
  const configured = names.find((name) => name === config.get('grep.patternType'));
  return (
    names.find((name) => dialects[name]) ?? configured ?? (config.flag('grep.extendedRegexp') ? 'extended' : 'basic')
  );
}

/** Makes the test for the options that look only at a commit's own fields, such as `--author` and `--grep`. */
export function* commitFilter(
  repo: Repository,
  settings: WalkSettings,
): Task<(commit: Commit, reflog?: string) => boolean> {
  const dialect = dialectOf(repo, settings);
  const patterns: Record<string, Regex[]> = { author: [], committer: [], grep: [], grepReflog: [] };
  for (const key of ['author', 'committer', 'grep', 'grepReflog'] as const) {
    for (const source of settings[key])
      patterns[key].push(
        yield* loadPattern(repo.proc, source, { dialect, ignoreCase: settings.regexpIgnoreCase, multiline: true }),
      );
  }
  const [since = -Infinity, until = Infinity] = [settings.since, settings.until].map((text) =>
    text ? parseLimit(text, repo.proc.env.get('TZ')) : undefined,
  );
  const { maxParents = -1 } = settings;
  const fewest = settings.merges ? 2 : settings.minParents;
  let most = maxParents < 0 ? Infinity : maxParents;
  if (settings.noMerges || settings.cherry) most = 1;
  const spell = (who: Signature): string => identityOf(settings.useMailmap ? mapIdentity(repo, who) : who);
  return (commit, reflog = '') =>
    (patterns.grepReflog.length === 0 || patterns.grepReflog.some((pattern) => pattern.test(reflog))) &&
    commit.parents.length >= fewest &&
    commit.parents.length <= most &&
    commit.committer.time >= since &&
    commit.committer.time <= until &&
    (['author', 'committer'] as const).every(
      (role) => patterns[role].length === 0 || patterns[role].some((pattern) => pattern.test(spell(commit[role]))),
    ) &&
    (patterns.grep.length === 0 ||
      patterns.grep[settings.allMatch ? 'every' : 'some']((pattern) => pattern.test(commit.message)) !==
        settings.invertGrep);
}
