import type { OptionValues } from '../../../kernel/index.ts';
import { failure } from '../errors.ts';
import { reachableFrom } from '../history/ancestry.ts';
import { parseExpiry } from '../history/dates.ts';
import { LOG_OPTIONS, logSettings, printReflogsOf } from '../history/log-printer.ts';
import { commitsOfRefs, refOf } from '../history/revisions.ts';
import { STASH } from '../merge/stash-list.ts';
import type { Repository } from '../repository.ts';
import { EMPTY_TREE, NO_OID } from '../store/objects.ts';
import type { ReflogEntry } from '../store/refs.ts';
import { DRY_RUN, defineSubcommand, defineSubcommandGroup } from '../subcommand.ts';
import { lines } from '../wording.ts';

const needs = 'repository';

const DROP_OPTIONS = {
  rewrite: { help: 'make each entry start where the one before it ends' },
  updateref: { help: 'move the reference to the newest entry that is left' },
  verbose: { help: 'name each entry that goes' },
  dryRun: DRY_RUN,
} as const;

function keepEntries(
  { refs }: Repository,
  ref: string,
  kept: readonly ReflogEntry[],
  options: OptionValues<typeof DROP_OPTIONS>,
): void {
  if (options.dryRun) return;
  if (options.updateref && kept.length > 0 && !refs.targetOf(ref)) refs.point(ref, kept[0].to);
  refs.setLog(ref, options.rewrite ? kept.map((entry, at) => ({ ...entry, from: kept[at + 1]?.to ?? NO_OID })) : kept);
}

const ACTIONS = [
  defineSubcommand({
    name: 'reflog show',
    summary: 'List the entries.',
    usage: '[REFERENCE]...',
    needs,
    numberOption: 'maxCount',
    options: LOG_OPTIONS,
    run: (repo, options, operands, details) =>
      printReflogsOf(repo, { ...logSettings(repo, options, details), oneline: true }, operands, details),
  }),
  defineSubcommand({
    name: 'reflog exists',
    summary: 'Tell by the status whether a reference has a log.',
    usage: 'REFERENCE',
    needs,
    operands: [1, 1],
    *run({ refs }, _, [ref]) {
      return refs.hasLog(ref) ? 0 : 1;
    },
  }),
  defineSubcommand({
    name: 'reflog delete',
    summary: 'Drop entries.',
    usage: 'REFERENCE@{N}...',
    needs,
    operands: [1],
    options: DROP_OPTIONS,
    *run(repo, options, names) {
      for (const typed of names) {
        const [, name, position] = /^(.*)@\{(\d+)\}$/.exec(typed) ?? [];
        const ref = position && refOf(repo, name || 'HEAD');
        if (!ref) throw failure(`not a reflog: ${typed}`, 255);
        keepEntries(repo, ref, repo.refs.log(ref).toSpliced(Number(position), 1), options);
      }
    },
  }),
  defineSubcommand({
    name: 'reflog expire',
    summary: 'Drop old entries.',
    usage: '[REFERENCE]...',
    needs,
    options: {
      ...DROP_OPTIONS,
      all: { help: 'take every log' },
      expire: { value: 'DATE', help: 'drop entries before DATE, by default 90 days ago' },
      expireUnreachable: {
        value: 'DATE',
        help: 'drop those before DATE that the reference no longer leads to, by default 30 days ago',
      },
    },
    defaults: { expire: 'gc.reflogExpire', expireUnreachable: 'gc.reflogExpireUnreachable' },
    *run(repo, options, names) {
      const { refs, objects } = repo;
      for (const name of options.all ? refs.logged() : names) {
        const ref = options.all ? name : refOf(repo, name);
        if (!ref) throw failure(`${name} points nowhere!`, 255);
        const usual = (days: number): string => (ref === STASH ? 'never' : `${days} days ago`);
        const [always, ifLost] = [options.expire ?? usual(90), options.expireUnreachable ?? usual(30)].map((text) =>
          parseExpiry(text, repo.proc.env.get('TZ')),
        );
        const tip = objects.peel(refs.resolve(ref) ?? EMPTY_TREE, 'commit');
        const history = yield* reachableFrom(objects, [
          ...(tip ? [tip] : []),
          ...(ref === 'HEAD' ? commitsOfRefs(repo, 'refs/') : []),
        ]);
        const isLost = (oid: string): boolean => oid !== NO_OID && !history.has(oid);
        const stays = ({ who, from, to }: ReflogEntry): boolean =>
          who.time >= always && (who.time >= ifLost || !(isLost(from) || isLost(to)));
        const pruning = options.dryRun ? 'would prune' : 'prune';
        if (options.verbose)
          repo.print(lines(refs.log(ref).reverse(), (entry) => `${stays(entry) ? 'keep' : pruning} ${entry.message}`));
        keepEntries(repo, ref, refs.log(ref).filter(stays), options);
      }
    },
  }),
];

export const reflog = defineSubcommandGroup('reflog', 'List where a reference has been.', ACTIONS, {
  takesOperands: true,
});
