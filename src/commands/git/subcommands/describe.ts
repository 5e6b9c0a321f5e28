import type { OptionValues, Task } from '../../../kernel/index.ts';
import { compareTrees } from '../diff/deltas.ts';
import { fatal } from '../errors.ts';
import { candidateNames, DESCRIBE_OPTIONS, nearestName } from '../history/naming.ts';
import { requireObject } from '../history/revisions.ts';
import { commitsBetween } from '../history/walk.ts';
import { checkExclusive } from '../options.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand } from '../subcommand.ts';
import { stagedChanges, unstagedChanges } from '../work/status.ts';
import { nameRev } from './name-rev.ts';

const OPTIONS = {
  ...DESCRIBE_OPTIONS,
  contains: { help: 'name it after a later tag' },
  exactMatch: { help: 'accept only a tag on the commit itself' },
  always: { help: 'fall back on the id' },
  dirty: { value: 'MARK', implied: '-dirty', help: 'add MARK where files have changed' },
  broken: { value: 'MARK', implied: '-broken', help: 'as --dirty' },
} as const;

type Options = OptionValues<typeof OPTIONS>;

function* describeCommit(repo: Repository, oid: string, options: Options): Task<string> {
  const candidates = options.exactMatch ? 0 : options.candidates;
  const name = yield* nearestName(repo, oid, { ...options, candidates });
  if (name) return name;
  if (candidates === 0) throw fatal(`no tag exactly matches '${oid}'`);
  if (options.always) return repo.objects.abbreviate(oid, options.abbrev || undefined);
  const hasPlainTags = !options.tags && (yield* nearestName(repo, oid, { ...options, tags: true }));
  throw fatal(
    hasPlainTags
      ? `No annotated tags can describe '${oid}'.\nHowever, there were unannotated tags: try --tags.`
      : `No tags can describe '${oid}'.\nTry --always, or create some tags.`,
  );
}

/** Names a blob by the first commit that has it, and its path there. */
function* describeBlob(repo: Repository, oid: string, options: Options): Task<string> {
  for (const commit of yield* commitsBetween(repo, undefined, repo.head ?? '', '--reverse')) {
    const delta = (yield* compareTrees(repo.objects, commit.parents[0], commit.oid)).find(
      ({ after }) => after?.oid === oid,
    );
    if (delta) return `${yield* describeCommit(repo, commit.oid, options)}:${delta.path}`;
  }
  throw fatal(`blob '${oid}' not reachable from HEAD`);
}

export const describe = defineSubcommand({
  name: 'describe',
  summary: 'Name a commit after the nearest tag.',
  usage: '[COMMIT]...',
  needs: 'repository',
  options: OPTIONS,
  *run(repo, options, operands) {
    const { all, always, match, exclude, dirty = options.broken && '-dirty' } = options;
    const names = operands.length > 0 ? operands : ['HEAD'];
    checkExclusive({ '--long': options.long, '--abbrev=0': options.abbrev === 0 });
    if (dirty !== undefined && operands.length > 0)
      throw fatal("option '--dirty' and commit-ishes cannot be used together");
    if (options.contains) {
      const filters = all
        ? []
        : [
            '--tags',
            ...match.map((one) => `--refs=refs/tags/${one}`),
            ...exclude.map((one) => `--exclude=refs/tags/${one}`),
          ];
      return yield* nameRev.main(repo, [
        '--peel-tag',
        '--name-only',
        '--no-undefined',
        ...(always ? ['--always'] : []),
        ...filters,
        ...names,
      ]);
    }
    if (!always && candidateNames(repo, options).size === 0) throw fatal('No names found, cannot describe anything.');
    const isDirty = dirty && (yield* stagedChanges(repo)).length + (yield* unstagedChanges(repo)).length > 0;
    for (const name of names) {
      const oid = yield* requireObject(repo, name, undefined, fatal(`Not a valid object name ${name}`));
      const commit = repo.objects.peel(oid, 'commit');
      if (!commit && repo.objects.typeOf(oid) !== 'blob') throw fatal(`${name} is neither a commit nor blob`);
      repo.print(
        `${yield* commit ? describeCommit(repo, commit, options) : describeBlob(repo, oid, options)}${isDirty ? dirty : ''}\n`,
      );
    }
  },
});
