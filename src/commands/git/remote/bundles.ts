// A bundle: references and a pack in one file, which can stand in for a remote.

import type { Task } from '../../../kernel/index.ts';
import { NEWLINE } from '../../../text/bytes.ts';
import { decode } from '../../../text/codec.ts';
import { failure } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { isRefName } from '../store/refs.ts';
import { storePack } from './pack-files.ts';
import type { Peer } from './peer.ts';

export interface Bundle {
  readonly refs: ReadonlyMap<string, string>;
  /** The commits that a repository must have to use it. */
  readonly prerequisites: readonly string[];
  readonly pack: Uint8Array;
}

export function readBundle(bytes: Uint8Array, name: string): Bundle {
  const end = bytes.findIndex((byte, at) => byte === NEWLINE && bytes[at + 1] === NEWLINE);
  const header = decode(bytes.subarray(0, end + 1));
  if (!/^# v[23] git bundle\n/.test(header)) throw failure(`'${name}' does not look like a v2 or v3 bundle file`);
  const capability = /^@(?!object-format=sha1$).*/m.exec(header)?.[0];
  if (capability) throw failure(`unknown capability '${capability.slice(1)}'`);
  return {
    refs: new Map(
      Array.from(header.matchAll(/^([\da-f]{40}) (.+)/gm), ([, oid, ref]) => [ref, oid] as const).filter(([ref]) =>
        isRefName(ref),
      ),
    ),
    prerequisites: Array.from(header.matchAll(/^-([\da-f]{40})/gm), ([, oid]) => oid),
    pack: bytes.subarray(end + 2),
  };
}

export function checkPrerequisites({ objects }: Repository, { prerequisites }: Bundle): void {
  const missing = prerequisites.filter((oid) => !objects.has(oid));
  if (missing.length > 0)
    throw failure(`Repository lacks these prerequisite commits:\n${missing.map((oid) => `error: ${oid} `).join('\n')}`);
}

export function* unbundle(repo: Repository, bundle: Bundle): Task {
  checkPrerequisites(repo, bundle);
  yield* storePack(repo, bundle.pack);
}

export function bundlePeer(repo: Repository, bundle: Bundle): Peer {
  const { refs } = bundle;
  const branches = [...refs.keys()].filter(
    (ref) => ref.startsWith('refs/heads/') && refs.get(ref) === refs.get('HEAD'),
  );
  return {
    refs,
    peeled: new Map(),
    head: branches.find((ref) => /\/(main|master)$/.test(ref)) ?? branches[0],
    *download(oids) {
      if (!oids.every((oid) => repo.objects.has(oid))) yield* unbundle(repo, bundle);
    },
    *upload() {
      return 'a bundle cannot be pushed to';
    },
  };
}
