// `.mailmap`: the proper names and addresses of people who have committed under others.

import { resolvePath } from '../../../fs/paths.ts';
import { decode } from '../../../text/codec.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import { TREE } from '../store/entries.ts';
import { readIfFile } from '../store/folder.ts';
import { EMPTY_TREE } from '../store/objects.ts';
import type { Signature } from '../store/signatures.ts';
import { entryAt } from '../store/trees.ts';

type Identity = Pick<Signature, 'name' | 'email'>;

/**
 * The proper identity of each person. The key is their address as commits have it, alone or with their name, in lower
 * case.
 */
type Mailmap = Map<string, Partial<Identity>>;

const mapsByRun = new WeakMap<Repository, Mailmap>();

function readMailmap(repo: Repository): Mailmap {
  const { config, objects, fs } = repo;
  const [revision, path] = (config.get('mailmap.blob') ?? (repo.isBare ? 'HEAD:.mailmap' : '')).split(':');
  const tip = repo.refs.resolve(repo.refs.expand(revision) ?? '');
  const blob = tip && entryAt(objects, objects.peel(tip, 'tree') ?? EMPTY_TREE, path ?? '');
  const texts = [
    !repo.isBare &&
      fs.find(repo.absolute('.mailmap'), false)?.type === 'file' &&
      fs.readText(repo.absolute('.mailmap')),
    blob && blob.mode !== TREE && decode(objects.bodyAtOnce(blob.oid, 'blob')),
    readIfFile(fs, resolvePath(repo.root, config.path('mailmap.file') ?? '.')),
  ];
  const map: Mailmap = new Map();
  for (const [, name, email, oldName = '', oldEmail] of texts
    .filter(Boolean)
    .join('\n')
    .matchAll(/^(?!#)([^<\n]*)<([^>\n]*)>(?:([^<#\n]*)<([^>\n]*)>)?/gm)) {
    const key = `${oldName.trim()}<${oldEmail ?? email}`.toLowerCase();
    map.set(key, {
      ...map.get(key),
      ...(name.trim() && { name: name.trim() }),
      ...(oldEmail !== undefined && { email }),
    });
  }
  return map;
}

export function mapIdentity<Person extends Identity>(repo: Repository, who: Person): Person {
  const map = mapsByRun.get(repo) ?? readMailmap(repo);
  mapsByRun.set(repo, map);
  if (map.size === 0) return who;
  return { ...who, ...(map.get(`${who.name}<${who.email}`.toLowerCase()) ?? map.get(`<${who.email}`.toLowerCase())) };
}

export const withMailmap = (repo: Repository, commit: Commit): Commit => ({
  ...commit,
  author: mapIdentity(repo, commit.author),
  committer: mapIdentity(repo, commit.committer),
});
