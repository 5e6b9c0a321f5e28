import { DIFF_OPTIONS } from '../diff/options.ts';
import { fatal } from '../errors.ts';
import { reachableFrom } from '../history/ancestry.ts';
import { namesMatching } from '../history/ref-format.ts';
import { requireObject } from '../history/revisions.ts';
import { shortName } from '../store/refs.ts';
import { defineSubcommand } from '../subcommand.ts';
import { stagedChanges, unstagedChanges } from '../work/status.ts';

const MAX_CANDIDATES = 10;

export const describe = defineSubcommand({
  name: 'describe',
  summary: 'Name a commit after the nearest tag.',
  usage: '[COMMIT]',
  needs: 'repository',
  operands: [0, 1],
  options: {
    tags: { help: 'use tags without a message too' },
    match: { value: 'PATTERN', repeats: true, help: 'use only tags that match' },
    exclude: { value: 'PATTERN', repeats: true, help: 'use no tags that match' },
    exactMatch: { help: 'accept only a tag on the commit itself' },
    always: { help: 'fall back on the id' },
    long: { help: 'always add the distance and the id' },
    abbrev: DIFF_OPTIONS.abbrev,
    dirty: { value: 'MARK', implied: '-dirty', help: 'add MARK where files have changed' },
  },
  *run(repo, { tags, match, exclude, exactMatch, always, long, abbrev, dirty }, [name = 'HEAD']) {
    const { objects, refs } = repo;
    const oid = yield* requireObject(repo, name, 'commit', fatal(`Not a valid object name ${name}`));
    const matching = namesMatching(refs.list('refs/tags/').keys(), match);
    const excluded = new Set(exclude.length > 0 ? namesMatching(matching, exclude) : []);
    const all = matching
      .filter((ref) => !excluded.has(ref))
      .map((ref) => {
        const own = refs.resolve(ref) ?? '';
        return {
          name: shortName(ref),
          commit: objects.peel(own),
          time: objects.peel(own) === own ? -1 : objects.tag(own).tagger.time,
        };
      });
    const best = new Map(
      all
        .filter(({ time }) => tags || time >= 0)
        .reverse()
        .sort((a, b) => a.time - b.time)
        .map((tag) => [tag.commit, tag.name]),
    );
    const history = yield* reachableFrom(objects, [oid]);
    let [nearest, distance] = ['', Infinity];
    for (const tagged of [...history].filter((one) => best.has(one)).slice(0, MAX_CANDIDATES)) {
      const count = history.size - (yield* reachableFrom(objects, [tagged])).size;
      if (count < distance) [nearest, distance] = [best.get(tagged) ?? '', count];
    }
    if (all.length === 0 && !always) throw fatal('No names found, cannot describe anything.');
    if (exactMatch && distance > 0) throw fatal(`no tag exactly matches '${oid}'`);
    if (!nearest && !always)
      throw fatal(
        tags
          ? `No tags can describe '${oid}'.\nTry --always, or create some tags.`
          : `No annotated tags can describe '${oid}'.\nHowever, there were unannotated tags: try --tags.`,
      );
    const id = objects.abbreviate(oid, abbrev);
    const isDirty = dirty && (yield* stagedChanges(repo)).length + (yield* unstagedChanges(repo)).length > 0;
    repo.print(
      `${!nearest ? id : abbrev === 0 || (distance === 0 && !long) ? nearest : `${nearest}-${distance}-g${id}`}${isDirty ? dirty : ''}\n`,
    );
  },
});
