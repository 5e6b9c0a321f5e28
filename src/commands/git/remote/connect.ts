import { resolvePath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { bundlePeer, readBundle } from './bundles.ts';
import { findFolder, folderPeer } from './folder-peer.ts';
import { httpPeer } from './http.ts';
import type { Peer } from './peer.ts';

/** Opens the repository at an address: one served by HTTP, a folder, or a bundle. */
export function* connect(repo: Repository, url: string): Task<Peer> {
  if (/^https?:\/\//.test(url)) return yield* httpPeer(repo, url);
  const other = findFolder(repo, url);
  if (other) return folderPeer(repo, other);
  const bundle = [url, `${url}.bundle`]
    .map((path) => resolvePath(repo.root, path))
    .find((path) => repo.fs.find(path)?.type === 'file');
  if (bundle) return bundlePeer(repo, readBundle(repo.fs.readFile(bundle), url));
  const fault = /^(?!file:)[^/]+:/.test(url)
    ? `cannot reach '${url}': only folders and HTTP are supported`
    : `'${url}' does not appear to be a git repository`;
  throw fatal(
    `${fault}\nfatal: Could not read from remote repository.\n\nPlease make sure you have the correct access rights\nand the repository exists.`,
  );
}
