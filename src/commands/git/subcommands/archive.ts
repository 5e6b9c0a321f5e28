import { gzipSync, zipSync } from 'fflate';
import { ancestorsOf } from '../../../fs/paths.ts';
import { concatBytes, NO_BYTES } from '../../../text/bytes.ts';
import { decode } from '../../../text/codec.ts';
import { BLOCK, encodeMember, paddingAfter, TYPES } from '../../archives/tar/format.ts';
import { fatal } from '../errors.ts';
import { findCommit, requireObject } from '../history/revisions.ts';
import { contentOf, type Entry, FILE, SYMLINK, snapshotOf } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { attributeOf } from '../work/attributes.ts';
import { knownPaths } from '../work/restore.ts';

const RECORD = 20 * BLOCK;

export const archive = defineSubcommand({
  name: 'archive',
  summary: "Pack a commit's files.",
  usage: 'COMMIT [PATH]...',
  needs: 'repository',
  operands: [1],
  options: {
    format: { value: 'FORMAT', choices: ['tar', 'tar.gz', 'tgz', 'zip'], help: 'pack in this way' },
    prefix: { value: 'TEXT', default: '', help: 'put TEXT before each name' },
    output: { short: 'o', value: 'FILE', help: 'write to FILE' },
  },
  *run(repo, { format, prefix, output }, [name, ...operands]) {
    const { objects, proc } = repo;
    const files = yield* snapshotOf(
      objects,
      yield* requireObject(repo, name, 'tree', fatal(`not a valid object name: ${name}`)),
    );
    const commit = yield* findCommit(repo, name);
    const mtimeMs = commit ? objects.commit(commit).committer.time * 1000 : Date.now();
    const members = new Map<string, Entry | undefined>();
    for (const path of knownPaths(repo, operands.length > 0 ? operands : ['.'], files, false)) {
      if ([...ancestorsOf(path), path].some((part) => attributeOf(repo, part, 'export-ignore'))) continue;
      for (const directory of ancestorsOf(prefix + repo.relative(path))) members.set(`${directory}/`, undefined);
      members.set(prefix + repo.relative(path), files.get(path));
    }
    const kind = format ?? /\.(tar\.gz|tgz|zip)$/.exec(output ?? '')?.[1] ?? 'tar';
    const blocks: Uint8Array[] = [];
    const zipped: Record<string, Uint8Array> = Object.create(null);
    for (const [path, entry] of members) {
      const content = entry ? contentOf(objects, entry) : NO_BYTES;
      const [type, body, linkName] =
        entry?.mode === SYMLINK
          ? [TYPES.symlink, NO_BYTES, decode(content)]
          : [entry ? TYPES.file : TYPES.directory, content, ''];
      proc.reserve(content.length);
      zipped[path] = content;
      const member = {
        name: path,
        type,
        mode: entry?.mode === FILE ? 0o664 : 0o775,
        uid: 0,
        gid: 0,
        user: 'root',
        group: 'root',
        size: body.length,
        mtimeMs,
        linkName,
      };
      blocks.push(encodeMember(member, 'pax'), body, new Uint8Array(paddingAfter(body.length)));
      if (proc.due(200)) yield;
    }
    const size = blocks.reduce((sum, { length }) => sum + length, 0);
    const tar = concatBytes([...blocks, new Uint8Array(Math.ceil((size + 2 * BLOCK) / RECORD) * RECORD - size)]);
    yield* (output ? yield* proc.create(output) : proc.stdout).write(
      kind === 'zip' ? zipSync(zipped) : kind === 'tar' ? tar : gzipSync(tar),
    );
  },
});
