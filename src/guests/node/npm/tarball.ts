// A package's tarball: its integrity, and the files in it.
import { sha1 } from '@noble/hashes/legacy.js';
import { sha256, sha384, sha512 } from '@noble/hashes/sha2.js';
import { TYPES } from '../../../commands/shared/archives/tar-format.ts';
import { TarReader } from '../../../commands/shared/archives/tar-reader.ts';
import { FormatError } from '../../../commands/shared/compression/streams.ts';
import { CommandError, Input, type Process, streamOf, type Task } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';

export interface PackedFile {
  /** Below the package's folder. */
  readonly path: string;
  readonly isExecutable: boolean;
  readonly bytes: Uint8Array;
}

/** The strongest first. */
const DIGESTS = { sha512, sha384, sha256, sha1 };

export const toBase64 = (bytes: Uint8Array): string => btoa(String.fromCharCode(...bytes));

export async function integrityOf(bytes: Uint8Array, name: keyof typeof DIGESTS = 'sha512'): Promise<string> {
  // A page that is not secure has no `subtle`, which is several times as fast.
  const digest = crypto.subtle
    ? new Uint8Array(await crypto.subtle.digest(name.replace('sha', 'SHA-'), bytes as BufferSource))
    : DIGESTS[name](bytes);
  return `${name}-${toBase64(digest)}`;
}

export async function checkIntegrity(bytes: Uint8Array, expected: string | undefined, source: string): Promise<void> {
  if (!expected) return;
  const name = (Object.keys(DIGESTS) as (keyof typeof DIGESTS)[]).find((known) => expected.includes(`${known}-`));
  const found = await integrityOf(bytes, name);
  if (!expected.split(/\s+/).includes(found))
    throw new CommandError(`integrity checksum failed for ${source}: wanted ${expected} but got ${found}`);
}

async function gunzip(proc: Process, packed: Uint8Array, source: string): Promise<Uint8Array> {
  const reader = new Response(packed as BodyInit).body?.pipeThrough(new DecompressionStream('gzip')).getReader();
  const damaged = (error: Error): never => {
    throw new CommandError(`${source} is damaged: ${error.message}`);
  };
  const blocks: Uint8Array[] = [];
  let size = 0;
  for (let next = await reader?.read().catch(damaged); next?.value; next = await reader?.read().catch(damaged)) {
    size += next.value.length;
    proc.checkRoom(size);
    blocks.push(next.value);
  }
  return concatBytes(blocks);
}

/** As npm does, it takes only plain files, drops the first part of each name, and lets none lead out of the package. */
export function* unpack(proc: Process, packed: Uint8Array, source: string): Task<PackedFile[]> {
  const archive = packed[0] === 0x1f ? yield* proc.await(gunzip(proc, packed, source)) : packed;
  const reader = new TarReader(new Input(proc, streamOf(archive), source), false);
  const files: PackedFile[] = [];
  try {
    for (let member = yield* reader.next(); member; member = yield* reader.next()) {
      const steps = member.name.split('/').filter((step) => step !== '' && step !== '.');
      if (member.type !== TYPES.file || steps.length < 2 || steps.includes('..')) continue;
      const blocks: Uint8Array[] = [];
      yield* reader.copyData(function* (block) {
        blocks.push(block);
        if (proc.due()) yield;
      });
      files.push({
        path: steps.slice(1).join('/'),
        isExecutable: (member.mode & 0o111) !== 0,
        bytes: concatBytes(blocks),
      });
    }
  } catch (error) {
    throw error instanceof FormatError ? new CommandError(`${source} is damaged: ${error.message}`) : error;
  }
  return files;
}
