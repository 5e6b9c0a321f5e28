// Talking to a registry, through the same gateway as curl.
import maxSatisfying from 'semver/ranges/max-satisfying.js';
import { joinPath } from '../../../fs/paths.ts';
import { CommandError, type Process } from '../../../kernel/index.ts';
import { follow } from '../../../kernel/net/client.ts';
import { NetworkError } from '../../../kernel/network.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { decode } from '../../../text/codec.ts';
import { type PackageManifest, parseManifest, type TextByName } from './package.ts';

export interface Release extends PackageManifest {
  readonly name: string;
  readonly version: string;
  readonly dist: { readonly tarball: string; readonly integrity?: string; readonly shasum?: string };
}

export interface Packument {
  readonly versions: Readonly<Record<string, Release>>;
  readonly 'dist-tags': TextByName;
}

const DEFAULT_REGISTRY = 'https://registry.npmjs.org/';
/** The short form has all that installing needs. */
const ACCEPT_SHORT = 'application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*';
const MAX_REQUESTS = 12;
const MAX_ATTEMPTS = 3;

/** The settings of .npmrc at home and in the project, and of the `npm_config_` variables. */
export function readSettings({ fs, env }: Process, directory: string): Map<string, string> {
  const lines = [env.get('HOME') ?? '/', directory]
    .map((folder) => joinPath(folder, '.npmrc'))
    .flatMap((path) => (fs.find(path) ? [...fs.readText(path).matchAll(/^\s*([^\s#;=]+)\s*=\s*"?(.*?)"?\s*$/gm)] : []));
  const variables = [...env].filter(([name]) => /^npm_config_/i.test(name));
  return new Map([
    ...lines.map(
      ([, key, value]) => [key, value.replace(/\$\{(\w+)\}/g, (_all, name) => env.get(name) ?? '')] as const,
    ),
    ...variables.map(
      ([name, value]) => [name.slice('npm_config_'.length).toLowerCase().replaceAll('_', '-'), value] as const,
    ),
  ]);
}

/** Call `close` in a `finally`, so that a kill ends the downloads too. */
export class Registry {
  readonly #proc: Process;
  readonly #settings: ReadonlyMap<string, string>;
  readonly #closed = new AbortController();
  readonly #packuments = new Map<string, Promise<Packument>>();
  readonly #queue: (() => void)[] = [];
  readonly #open = new Set<AbortController>();
  #running = 0;

  constructor(proc: Process, settings: ReadonlyMap<string, string>) {
    this.#proc = proc;
    this.#settings = settings;
  }

  urlFor(name: string): string {
    const url =
      this.#settings.get(`${name.split('/')[0]}:registry`) ?? this.#settings.get('registry') ?? DEFAULT_REGISTRY;
    return url.replace(/\/?$/, '/');
  }

  /** The URL of a tarball. As in npm, a URL on the default registry, or none, stands for the configured registry. */
  tarballUrl(
    name: string,
    version: string,
    resolved = `${DEFAULT_REGISTRY}${name}/-/${name.split('/').at(-1)}-${version}.tgz`,
  ): string {
    return resolved.startsWith(DEFAULT_REGISTRY)
      ? this.urlFor(name) + resolved.slice(DEFAULT_REGISTRY.length)
      : resolved;
  }

  packument(name: string, accept = ACCEPT_SHORT): Promise<Packument> {
    const url = this.urlFor(name) + name.replace('/', '%2f');
    const load = async (): Promise<Packument> => {
      const { versions = {}, 'dist-tags': tags = {} } = parseManifest(decode(await this.download(url, accept)), url);
      return { versions, 'dist-tags': tags } as Packument;
    };
    const packument = this.#packuments.get(name) ?? load();
    this.#packuments.set(name, packument);
    // A packument that is fetched ahead may never be awaited, so its failure must not be an unhandled rejection.
    packument.catch(() => {});
    return packument;
  }

  /** The release for a tag or range: the latest where that fits, and else the highest that is not deprecated. */
  async pick(name: string, wanted: string): Promise<Release> {
    const { versions, 'dist-tags': tags } = await this.packument(name);
    const all = Object.keys(versions);
    const current = all.filter((version) => !versions[version].deprecated);
    const groups = [current.filter((version) => version === tags.latest), current, all];
    const best = groups.reduce<string | null>((found, group) => found ?? maxSatisfying(group, wanted, true), null);
    const fallback = wanted === '*' ? tags.latest : '';
    const release = versions[Object.hasOwn(tags, wanted) ? tags[wanted] : (best ?? fallback)];
    if (!release?.dist) throw new CommandError(`No matching version found for ${name}@${wanted}.`);
    return release;
  }

  async download(url: string, accept = '*/*'): Promise<Uint8Array> {
    if (this.#running++ >= MAX_REQUESTS) await new Promise<void>((resolve) => this.#queue.push(resolve));
    try {
      for (let attempt = 1; ; attempt++) {
        try {
          return await this.#request(url, accept);
        } catch (error) {
          if (!(error instanceof NetworkError)) throw error;
          const isPassing = error.fault === 'connection' || error.fault === 'partial';
          if (!isPassing || attempt === MAX_ATTEMPTS) throw new CommandError(`cannot fetch ${url}: ${error.message}`);
        }
      }
    } finally {
      this.#running--;
      this.#queue.shift()?.();
    }
  }

  close(): void {
    this.#closed.abort();
    for (const request of this.#open) request.abort();
  }

  async #request(url: string, accept: string): Promise<Uint8Array> {
    const request = new AbortController();
    const token = [...this.#settings].find(
      ([key]) =>
        key.endsWith('/:_authToken') && url.replace(/^https?:/, '').startsWith(key.slice(0, -':_authToken'.length)),
    );
    const headers = { accept, ...(token && { authorization: `Bearer ${token[1]}` }) };
    this.#closed.signal.throwIfAborted();
    this.#open.add(request);
    try {
      const response = await follow(this.#proc.kernel, { url, headers, maxRedirects: 10 }, request.signal);
      if (!response.ok) throw new CommandError(`${response.status} ${response.statusText} - GET ${url}`);
      const blocks: Uint8Array[] = [];
      let size = 0;
      for (let block = await response.read(); block; block = await response.read()) {
        size += block.length;
        this.#proc.checkRoom(size);
        blocks.push(block);
      }
      return concatBytes(blocks);
    } finally {
      this.#open.delete(request);
      request.abort();
    }
  }
}
