import type { Task } from '../../../kernel/index.ts';
import { sortTexts } from '../../../text/characters.ts';
import { decode } from '../../../text/codec.ts';
import { GitError } from '../errors.ts';
import { PROGRESS } from '../options.ts';
import type { Repository } from '../repository.ts';
import { TREE } from '../store/entries.ts';
import { holding } from '../store/memory.ts';
import { EMPTY_TREE, hashObject } from '../store/objects.ts';
import { linksOf, objectsFrom } from '../store/reachable.ts';
import { readTree } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { rootsOf } from '../work/roots.ts';

const PERSON = /^[^<>\n]* <[^<>\n]*> \d+ [-+]\d{4}$/;

/** What is wrong with an object's own content, if anything is. */
function* faultOf({ objects, proc }: Repository, oid: string): Task<string | undefined> {
  const { type, read } = objects.open(oid);
  const body = yield* read();
  const actual = yield* holding(proc, body, hashObject(proc, type, [body]));
  if (actual !== oid) return `error: hash mismatch for ${oid}: its content is that of ${actual}`;
  if (type === 'commit') {
    const [, author = '', committer = ''] =
      /^tree [\da-f]{40}\n(?:parent [\da-f]{40}\n)*author (.*)\ncommitter (.*)\n/.exec(decode(body)) ?? [];
    if (!PERSON.test(author) || !PERSON.test(committer)) return `error in commit ${oid}: invalid header`;
  }
  if (type === 'tag' && !/^object [\da-f]{40}\ntype \w+\ntag .+\n/.test(decode(body)))
    return `error in tag ${oid}: invalid header`;
  const names =
    type === 'tree' ? [...readTree(objects, oid)].map(([name, { mode }]) => (mode === TREE ? `${name}/` : name)) : [];
  return `${sortTexts([...names])}` === `${names}`
    ? undefined
    : `error in tree ${oid}: treeNotSorted: not properly sorted`;
}

export const fsck = defineSubcommand({
  name: 'fsck',
  summary: 'Check the objects, and list those that nothing leads to.',
  needs: 'repository',
  operands: [0, 0],
  options: {
    unreachable: { help: 'list all that nothing leads to' },
    noDangling: { help: 'list none of those' },
    noReflogs: { help: 'do not count what only a reflog names' },
    lostFound: { help: 'as --no-reflogs, and write what is found into .git/lost-found' },
    connectivityOnly: { help: 'do not check contents' },
    full: { long: ['full', 'strict'], help: 'check everything, as by default' },
    progress: PROGRESS,
  },
  *run(repo, options) {
    const { objects } = repo;
    const sound = new Set<string>();
    let status = 0;
    for (const oid of new Set([...objects.loose(), ...objects.packed()])) {
      let fault: string | undefined;
      try {
        fault = options.connectivityOnly ? undefined : yield* faultOf(repo, oid);
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        fault = error.message.replace(/^fatal/, 'error');
      }
      if (fault) repo.tell(fault);
      else sound.add(oid);
      status |= fault ? 1 : 0;
      if (repo.proc.due(20)) yield;
    }
    const roots = [...rootsOf(repo, !options.noReflogs && !options.lostFound)].filter(([oid]) => oid !== EMPTY_TREE);
    for (const [oid, name] of roots.filter(([one]) => !sound.has(one))) {
      repo.tell(`error: ${name}: invalid sha1 pointer ${oid}`);
      status |= 2;
    }
    const needed = yield* objectsFrom(
      objects,
      roots.map(([oid]) => oid).filter((oid) => sound.has(oid)),
      (oid, type, from) => {
        repo.print(
          `broken link from ${objects.typeOf(from).padStart(7)} ${from}\n              to ${type.padStart(7)} ${oid}\nmissing ${type} ${oid}\n`,
        );
        status |= 2;
      },
      (oid) => sound.has(oid),
    );
    const lost = [...sound].filter((oid) => !needed.has(oid)).sort();
    const named = new Set(lost.flatMap((oid) => linksOf(objects, oid).map((link) => link.oid)));
    for (const oid of options.unreachable ? lost : lost.filter((one) => !named.has(one))) {
      const type = objects.typeOf(oid);
      if (options.unreachable || !options.noDangling)
        repo.print(`${options.unreachable ? 'unreachable' : 'dangling'} ${type} ${oid}\n`);
      if (options.lostFound)
        repo.common.write(
          `lost-found/${type === 'commit' ? type : 'other'}/${oid}`,
          type === 'blob' ? yield* objects.body(oid, type) : `${oid}\n`,
        );
    }
    return status;
  },
});
