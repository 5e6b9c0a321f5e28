// Git's HTTP protocol, spoken by isomorphic-git. It sees our objects, and a scratch folder for all else.

import type { HttpClient, PromiseFsClient } from 'isomorphic-git';
import type { Task } from '../../../kernel/index.ts';
import { guardedFetch } from '../../../kernel/network.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { Folder } from '../store/folder.ts';
import { NO_OID } from '../store/objects.ts';
import { isRefName } from '../store/refs.ts';
import type { Library } from './library.ts';
import type { Peer } from './peer.ts';

interface Access {
  readonly fs: PromiseFsClient;
  readonly http: HttpClient;
  readonly gitdir: string;
  readonly url: string;
}

const MAX_REDIRECTS = 5;

function fileClient({ fs, common }: Repository, scratch: string, signal: AbortSignal): PromiseFsClient {
  const guarded =
    <Rest extends unknown[]>(action: (path: string, ...rest: Rest) => unknown) =>
    async (path: string, ...rest: Rest) => {
      signal.throwIfAborted();
      const name = path.slice(scratch.length + 1);
      return action(/^(objects|shallow)/.test(name) ? common.pathOf(name) : path, ...rest);
    };
  const stat = guarded((path) => {
    const { type } = fs.stat(path);
    return { isDirectory: () => type === 'directory', isFile: () => type === 'file' };
  });
  return {
    promises: {
      readFile: guarded((path, options?: string | { encoding?: string }) =>
        (typeof options === 'string' ? options : options?.encoding) ? fs.readText(path) : fs.readFile(path).slice(),
      ),
      writeFile: guarded((path, data: string | Uint8Array) =>
        fs.writeFile(path, typeof data === 'string' ? data : new Uint8Array(data)),
      ),
      unlink: guarded((path) => fs.unlink(path)),
      readdir: guarded((path) => [...fs.readdir(path)]),
      mkdir: guarded((path) => fs.mkdirAll(path)),
      rmdir: guarded((path) => fs.rmdir(path)),
      readlink: guarded((path) => fs.readlink(path)),
      symlink: guarded((path, link: string) => fs.symlink(path, link)),
      stat,
      lstat: stat,
    },
  };
}

function httpClient({ proc }: Repository, signal: AbortSignal): HttpClient {
  return {
    async request({ url, method, headers, body }) {
      const blocks: Uint8Array[] = [];
      for await (const block of body ?? []) blocks.push(new Uint8Array(block));
      const response = await guardedFetch(
        proc.kernel.network,
        { url, method, headers, body: body && concatBytes(blocks), maxRedirects: MAX_REDIRECTS },
        signal,
      );
      async function* read(): AsyncGenerator<Uint8Array> {
        const reader = response.body?.getReader();
        for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
          signal.throwIfAborted();
          proc.reserve(next.value.length);
          yield next.value;
        }
      }
      return {
        url,
        method,
        headers: Object.fromEntries(response.headers),
        body: read(),
        statusCode: response.status,
        statusMessage: response.statusText,
      };
    },
  };
}

/** Runs the library with `refs` as the references it knows. After a kill, it reaches neither files nor the network. */
function* exchange<Result>(
  repo: Repository,
  url: string,
  refs: Iterable<[string, string]>,
  use: (git: Library, access: Access) => Promise<Result>,
): Task<Result> {
  const controller = new AbortController();
  const scratch = new Folder(repo.fs, `${repo.exists ? repo.own.path : '/tmp'}/transfer-${repo.proc.pid}`);
  try {
    scratch.write('config', '[remote "origin"]\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n');
    for (const [name, oid] of refs) scratch.write(name, `${oid}\n`);
    const access = {
      fs: fileClient(repo, scratch.path, controller.signal),
      http: httpClient(repo, controller.signal),
      gitdir: scratch.path,
      url,
    };
    const result = import('./library.ts').then(({ withLibrary }) => withLibrary((git) => use(git, access)));
    return yield* repo.proc.await(
      result.catch((error: Error) =>
        Promise.reject(fatal(`unable to access '${url.replace(/\/\/[^/]*@/, '//')}': ${error.message}`)),
      ),
    );
  } finally {
    controller.abort();
    scratch.remove('');
    repo.objects.rescan();
  }
}

export function* httpPeer(repo: Repository, url: string): Task<Peer> {
  const listed = yield* exchange(repo, url, [], (git, access) =>
    git.listServerRefs({ ...access, symrefs: true, peelTags: true, protocolVersion: 1 }),
  );
  const refs = new Map(listed.filter(({ ref }) => isRefName(ref)).map(({ ref, oid }) => [ref, oid]));
  return {
    refs,
    peeled: new Map(listed.flatMap(({ ref, peeled }) => (peeled ? [[ref, peeled]] : []))),
    head: listed.find(({ ref }) => ref === 'HEAD')?.target,
    *download(oids, depth) {
      const named = [...refs].filter(([ref, oid]) => oids.includes(oid) && ref !== 'HEAD').map(([ref]) => ref);
      const lacks = (ref: string): boolean => !repo.objects.has(refs.get(ref) ?? NO_OID);
      const known = [...repo.refs.list()].filter(
        ([ref]) => !ref.startsWith('refs/remotes/') || !repo.refs.targetOf(ref),
      );
      if (!depth && named.some(lacks))
        yield* exchange(repo, url, known, (git, access) =>
          git.fetch({ ...access, remote: 'origin', ref: named[0], tags: true }),
        );
      for (const ref of named)
        if (lacks(ref))
          yield* exchange(repo, url, [], (git, access) =>
            git.fetch({ ...access, remote: 'origin', ref, singleBranch: true, depth }),
          );
    },
    *upload(remoteRef, oid) {
      // The library would force the update even where the reference has moved since it was listed.
      const old = refs.get(remoteRef) ?? NO_OID;
      const onPrePush = ({ remoteRef: seen }: { remoteRef: { oid: string } }): boolean => seen.oid === old;
      const result = yield* exchange(repo, url, [['refs/heads/outgoing', oid ?? old]], (git, access) =>
        git.push({ ...access, remote: 'origin', ref: 'outgoing', remoteRef, force: true, delete: !oid, onPrePush }),
      );
      return result.error ?? undefined;
    },
  };
}
