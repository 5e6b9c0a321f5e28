import { ancestorsOf } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { Input, Output, streamOf } from '../../../kernel/index.ts';
import { concatBytes, NO_BYTES } from '../../../text/bytes.ts';
import { memoize } from '../../../text/cache.ts';
import { decode } from '../../../text/codec.ts';
import { BlockWriter } from '../../shared/archives/block-writer.ts';
import { BLOCK, encodeMember, paddingAfter, TYPES } from '../../shared/archives/tar-format.ts';
import { DEFLATED, STORED, writeZip, type ZipEntry } from '../../shared/archives/zip-format.ts';
import { deflate } from '../../shared/compression/deflate.ts';
import { writeThrough } from '../../shared/compression/filter.ts';
import { fatal } from '../errors.ts';
import { findCommit, requireObject } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { FILE, GITLINK, type GitEntry, prefixOf, SYMLINK, TREE } from '../store/entries.ts';
import { sizeOf } from '../store/memory.ts';
import { snapshotOf } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { attributeOf } from '../work/attributes.ts';
import { toWorking } from '../work/conversion.ts';
import { knownPaths } from '../work/restore.ts';

const RECORD = 20 * BLOCK;
const ZIP_LEVEL = 6;
const TAR_PROGRAM = { type: TYPES.file, mode: 0o775 };
/** By an entry's mode in git. */
const TAR_KINDS = new Map([
  [FILE, { type: TYPES.file, mode: 0o664 }],
  [SYMLINK, { type: TYPES.symlink, mode: 0o777 }],
  [TREE, { type: TYPES.directory, mode: 0o775 }],
]);

/** Files by their names in the archive, with their paths in the tree. A directory's name ends in a slash. */
type Members = ReadonlyMap<string, (GitEntry & { readonly path: string }) | undefined>;

function* packTar(repo: Repository, members: Members, mtimeMs: number, output: Output): Task {
  const blocks = new BlockWriter(output);
  let size = 0;
  for (const [name, entry] of members) {
    const content = entry ? yield* toWorking(repo, entry.path, entry) : NO_BYTES;
    const isLink = entry?.mode === SYMLINK;
    const body = isLink ? NO_BYTES : content;
    const linkName = isLink ? decode(content) : '';
    const { type, mode } = TAR_KINDS.get(entry?.mode ?? TREE) ?? TAR_PROGRAM;
    const member = {
      name,
      type,
      mode,
      uid: 0,
      gid: 0,
      user: 'root',
      group: 'root',
      size: body.length,
      mtimeMs,
      linkName,
    };
    const header = encodeMember(member, 'pax');
    blocks.add(header);
    blocks.add(body);
    blocks.addZeros(paddingAfter(body.length));
    size += header.length + body.length + paddingAfter(body.length);
    if (repo.proc.due(8)) yield;
  }
  blocks.addZeros(Math.ceil((size + 2 * BLOCK) / RECORD) * RECORD - size);
  blocks.flush();
}

function* packZip(repo: Repository, members: Members, mtimeMs: number, output: Output): Task {
  const { proc } = repo;
  const entries: ZipEntry[] = [];
  for (const [name, entry] of members) {
    const content = entry ? yield* toWorking(repo, entry.path, entry) : NO_BYTES;
    const blocks: Uint8Array[] = [];
    function* collect(block: Uint8Array): Task {
      proc.reserve(block.length);
      blocks.push(block);
    }
    const { crc, size } = yield* deflate(proc, new Input(proc, streamOf(content), name), collect, ZIP_LEVEL);
    const [method, data] = sizeOf(blocks) < size ? [DEFLATED, concatBytes(blocks)] : [STORED, content];
    entries.push({ name, method, flags: 0, crc, size, mtimeMs, mode: entry?.mode ?? TREE | 0o755, data });
  }
  for (const block of writeZip(entries, proc.env.get('TZ'), true)) yield* output.write(block);
}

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
  *run(repo, { format, prefix, output }, [revision, ...operands]) {
    const { objects, proc } = repo;
    const files = yield* snapshotOf(
      objects,
      yield* requireObject(repo, revision, 'tree', fatal(`not a valid object name: ${revision}`)),
    );
    const commit = yield* findCommit(repo, revision);
    const mtimeMs = commit ? objects.commit(commit).committer.time * 1000 : Date.now();
    const members = new Map<string, ReturnType<Members['get']>>();
    const isDirectoryLeftOut = memoize((directory) => directory !== '' && isLeftOut(directory.slice(0, -1)));
    const isLeftOut = (path: string): boolean =>
      isDirectoryLeftOut(prefixOf(path)) || !!attributeOf(repo, path, 'export-ignore');
    for (const path of knownPaths(repo, operands.length > 0 ? operands : ['.'], files, false)) {
      if (isLeftOut(path)) continue;
      const entry = files.get(path);
      const name = prefix + repo.relative(path);
      if (!members.has(prefixOf(name)))
        for (const directory of ancestorsOf(name)) members.set(`${directory}/`, undefined);
      if (entry?.mode === GITLINK) members.set(`${name}/`, undefined);
      else members.set(name, entry && { ...entry, path });
      if (proc.due(4)) yield;
    }
    const kind = format ?? /\.(tar\.gz|tgz|zip)$/.exec(output ?? '')?.[1] ?? 'tar';
    const target = output ? yield* proc.create(output) : proc.stdout;
    if (kind === 'tar' || kind === 'zip')
      return yield* (kind === 'tar' ? packTar : packZip)(repo, members, mtimeMs, target);
    const { child, file } = writeThrough(proc, ['/usr/bin/gzip', '-n'], target.file);
    const pipe = new Output(proc, file);
    yield* packTar(repo, members, mtimeMs, pipe);
    pipe.close();
    return yield* proc.wait(child);
  },
});
