// The subcommands that tidy the store.

import type { Task } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { fatal } from '../errors.ts';
import { parseExpiry } from '../history/dates.ts';
import { buildPack, storePack } from '../remote/pack-files.ts';
import type { Repository } from '../repository.ts';
import { Reservation } from '../store/memory.ts';
import { EMPTY_TREE } from '../store/objects.ts';
import { objectsFrom } from '../store/reachable.ts';
import { DRY_RUN, defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { rootsOf } from '../work/roots.ts';
import { reflog } from './reflog.ts';

const needs = 'repository';
/** `gc --auto` does nothing below this many loose objects. */
const AUTO_LOOSE_OBJECTS = 6700;

const loosePathOf = (oid: string): string => `objects/${oid.slice(0, 2)}/${oid.slice(2)}`;

function* neededObjects(repo: Repository, more: readonly string[] = []): Task<Set<string>> {
  if (repo.config.flag('extensions.preciousObjects')) throw fatal('cannot prune in a precious-objects repo');
  const roots = [...rootsOf(repo).keys(), ...more].filter((oid) => oid !== EMPTY_TREE);
  return yield* objectsFrom(repo.objects, roots, (oid) => {
    throw fatal(`bad object ${oid}: run git fsck`);
  });
}

function removeLoose({ common }: Repository, oids: readonly string[]): void {
  for (const oid of oids) common.remove(loosePathOf(oid));
  for (const directory of new Set(oids.map((oid) => `objects/${oid.slice(0, 2)}`)))
    if (common.list(directory).length === 0) common.remove(directory);
}

/**
 * Puts the loose objects that are still needed into a new pack, and tells whether there were any. Older packs stay as
 * they are.
 */
function* packLoose(repo: Repository, removes: boolean): Task<boolean> {
  const { objects } = repo;
  const [needed, packed] = [yield* neededObjects(repo), new Set(objects.packed())];
  const fresh = objects.loose().filter((oid) => needed.has(oid) && !packed.has(oid));
  const memory = new Reservation(repo.proc);
  if (fresh.length > 0) yield* storePack(repo, concatBytes(yield* buildPack(objects, fresh, memory)));
  memory.release();
  if (removes) removeLoose(repo, [...fresh, ...objects.loose().filter((oid) => packed.has(oid))]);
  return fresh.length > 0;
}

/** The loose objects that are older than `before`, and that neither a reference nor a newer loose object leads to. */
function* expiredObjects(repo: Repository, before: number): Task<string[]> {
  const loose = repo.objects.loose();
  if (loose.length === 0) return [];
  const isOld = (oid: string): boolean => repo.fs.stat(repo.common.pathOf(loosePathOf(oid))).mtimeMs / 1000 <= before;
  const needed = yield* neededObjects(
    repo,
    loose.filter((oid) => !isOld(oid)),
  );
  return loose.filter((oid) => !needed.has(oid));
}

export const gc = defineSubcommand({
  name: 'gc',
  summary: 'Pack references and loose objects, and drop old ones that nothing leads to.',
  deviations: ['Existing packs are not rewritten, so unreachable objects in them stay.'],
  needs,
  operands: [0, 0],
  options: {
    prune: {
      value: 'DATE',
      implied: '2 weeks ago',
      default: '2 weeks ago',
      help: 'drop the loose objects from before DATE',
    },
    auto: { help: 'do nothing unless there are many loose objects' },
    aggressive: { help: 'accepted: no deltas are made' },
    force: { help: 'accepted: nothing runs in the background' },
    quiet: QUIET,
  },
  defaults: { prune: 'gc.pruneExpire' },
  *run(repo, { prune, auto }, _, { isOff }) {
    const threshold = repo.config.number('gc.auto') ?? AUTO_LOOSE_OBJECTS;
    if (auto && (threshold <= 0 || repo.objects.loose().length <= threshold || !(yield* repo.runHook('pre-auto-gc'))))
      return;
    const before = isOff('prune') ? 0 : parseExpiry(prune, repo.proc.env.get('TZ'));
    repo.refs.pack([...repo.refs.list().keys()]);
    yield* reflog.main(repo, ['expire', '--all']);
    yield* packLoose(repo, true);
    removeLoose(repo, yield* expiredObjects(repo, before));
  },
});

export const repack = defineSubcommand({
  name: 'repack',
  summary: 'Put loose objects into a pack.',
  deviations: ['Existing packs are not rewritten, even with -a.'],
  needs,
  operands: [0, 0],
  options: {
    removes: { short: 'd', long: false, help: 'remove the loose copies' },
    all: { short: 'aAfl', long: false, help: 'accepted' },
    quiet: QUIET,
  },
  *run(repo, { removes, quiet }) {
    if (!(yield* packLoose(repo, removes)) && !quiet) repo.print('Nothing new to pack.\n');
  },
});

export const prune = defineSubcommand({
  name: 'prune',
  summary: 'Drop the loose objects that nothing leads to.',
  needs,
  operands: [0, 0],
  options: {
    expire: { value: 'DATE', default: 'now', help: 'keep those that are newer' },
    dryRun: DRY_RUN,
    verbose: { short: 'v', help: 'name each' },
  },
  *run(repo, { expire, dryRun, verbose }) {
    const expired = yield* expiredObjects(repo, parseExpiry(expire, repo.proc.env.get('TZ')));
    if (dryRun || verbose) repo.print(lines(expired, (oid) => `${oid} ${repo.objects.typeOf(oid)}`));
    if (!dryRun) removeLoose(repo, expired);
  },
});

export const packRefs = defineSubcommand({
  name: 'pack-refs',
  summary: 'Put references into one file.',
  needs,
  operands: [0, 0],
  options: { all: { help: 'take branches too, not only tags' }, noPrune: { help: 'keep their own files' } },
  *run({ refs }, { all, noPrune }) {
    refs.pack([...refs.list(all ? 'refs/' : 'refs/tags/').keys()], noPrune);
  },
});

export const countObjects = defineSubcommand({
  name: 'count-objects',
  summary: 'Count the loose objects.',
  needs,
  operands: [0, 0],
  options: { verbose: { short: 'v', help: 'count packs too' } },
  *run({ objects, common, fs, proc }, { verbose }) {
    const [loose, packed, packFiles] = [objects.loose(), new Set(objects.packed()), common.list('objects/pack')];
    const sizes = (paths: string[]): number[] => paths.map((path) => fs.stat(common.pathOf(path)).size);
    const size = sizes(loose.map(loosePathOf)).reduce((sum, bytes) => sum + Math.ceil(bytes / 4096) * 4, 0);
    const facts = {
      count: loose.length,
      size,
      'in-pack': packed.size,
      packs: packFiles.filter((name) => name.endsWith('.pack')).length,
      'size-pack': sizes(packFiles.map((name) => `objects/pack/${name}`)).reduce((sum, bytes) => sum + bytes, 0) >> 10,
      'prune-packable': loose.filter((oid) => packed.has(oid)).length,
      garbage: 0,
      'size-garbage': 0,
    };
    proc.stdout.print(
      verbose
        ? lines(Object.entries(facts), (fact) => fact.join(': '))
        : `${loose.length} objects, ${size} kilobytes\n`,
    );
  },
});
