import type { Task } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { encode } from '../../../text/codec.ts';
import { failure, fatal } from '../errors.ts';
import { subjectOf } from '../history/message.ts';
import { refOf } from '../history/revisions.ts';
import { select } from '../history/selection.ts';
import { walk } from '../history/walk.ts';
import { WALK_OPTIONS } from '../history/walk-options.ts';
import { PROGRESS } from '../options.ts';
import type { Bundle } from '../remote/bundles.ts';
import { checkPrerequisites, readBundle, unbundle } from '../remote/bundles.ts';
import { buildPack } from '../remote/pack-files.ts';
import type { Repository } from '../repository.ts';
import { Reservation } from '../store/memory.ts';
import { objectsOfCommits } from '../store/trees.ts';
import { defineSubcommand, defineSubcommandGroup, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';

function* open({ proc, fs }: Repository, path: string): Task<Bundle> {
  if (path !== '-' && !fs.find(path)) throw failure(`could not open '${path}'`);
  return readBundle(yield* (yield* proc.open(path)).readAll(), path);
}

const listRefs = ({ refs }: Bundle, wanted: readonly string[] = []): string =>
  lines(
    [...refs].filter(([ref]) => wanted.length === 0 || wanted.includes(ref)),
    ([ref, oid]) => `${oid} ${ref}`,
  );

export const bundle = defineSubcommandGroup('bundle', 'Carry history in a file.', [
  defineSubcommand({
    name: 'bundle create',
    summary: 'Write a bundle.',
    usage: 'FILE REVISION...',
    needs: 'repository',
    operands: [1],
    numberOption: 'maxCount',
    options: {
      ...WALK_OPTIONS,
      version: { value: 'N', choices: ['2', '3'], default: '2', help: 'write this version of the format' },
      progress: PROGRESS,
      quiet: QUIET,
    },
    *run(repo, options, [path, ...operands], { given, dashes }) {
      const { objects } = repo;
      const shifted = given.map((option) => ({ ...option, position: Math.max(0, option.position - 1) }));
      const selection = yield* select(repo, operands, { given: shifted, dashes });
      const stops = yield* walk(repo, selection, { ...options, boundary: true });
      const commits = stops.filter(({ mark }) => !mark).map(({ commit }) => commit);
      const inside = new Set(commits.map(({ oid }) => oid));
      const refs = new Map<string, string>();
      const tags: string[] = [];
      for (const { oid, name, excluded, ref = refOf(repo, name) } of selection.tips) {
        if (!ref || excluded || !(inside.has(oid) || objects.typeOf(oid) === 'tag')) continue;
        refs.set(ref, oid);
        for (let tag = oid; objects.typeOf(tag) === 'tag'; tag = objects.tag(tag).object) tags.push(tag);
      }
      if (refs.size === 0) throw fatal('Refusing to create empty bundle.');
      const needed = lines(
        stops.filter(({ mark }) => mark),
        ({ commit }) => `-${commit.oid} ${subjectOf(commit.message)}`,
      );
      const oids = new Set([...inside, ...tags, ...(yield* objectsOfCommits(objects, commits)).keys()]);
      const pack = yield* buildPack(objects, [...oids], new Reservation(repo.proc));
      const bytes = concatBytes([
        encode(
          `# v${options.version} git bundle\n${options.version === '3' ? '@object-format=sha1\n' : ''}${needed}${lines(refs, ([ref, oid]) => `${oid} ${ref}`)}\n`,
        ),
        ...pack,
      ]);
      if (path === '-') yield* repo.proc.stdout.write(bytes);
      else repo.fs.writeFile(path, bytes);
    },
  }),
  defineSubcommand({
    name: 'bundle verify',
    summary: 'Check that a bundle can be used here.',
    usage: 'FILE',
    needs: 'repository',
    operands: [1, 1],
    options: { quiet: QUIET },
    *run(repo, { quiet }, [path]) {
      const found = yield* open(repo, path);
      const { refs, prerequisites } = found;
      const counted = (count: number): string => (count === 1 ? 'this ref' : `these ${count} refs`);
      checkPrerequisites(repo, found);
      const needs =
        prerequisites.length > 0
          ? `The bundle requires ${counted(prerequisites.length)}:\n${lines(prerequisites, (oid) => `${oid} `)}`
          : 'The bundle records a complete history.\n';
      if (!quiet)
        repo.print(
          `The bundle contains ${counted(refs.size)}:\n${listRefs(found)}${needs}The bundle uses this hash algorithm: sha1\n`,
        );
      repo.tell(`${path} is okay`);
    },
  }),
  ...['list-heads', 'unbundle'].map((action) =>
    defineSubcommand({
      name: `bundle ${action}`,
      summary:
        action === 'unbundle' ? "Store a bundle's objects, and list its references." : "List a bundle's references.",
      usage: 'FILE [REFERENCE]...',
      needs: action === 'unbundle' ? 'repository' : 'nothing',
      operands: [1],
      *run(repo, _, [path, ...wanted]) {
        const found = yield* open(repo, path);
        if (action === 'unbundle') yield* unbundle(repo, found);
        repo.print(listRefs(found, wanted));
      },
    }),
  ),
]);
