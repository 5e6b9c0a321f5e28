import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import type { AgreedStamps, ExchangeSide, SharedEntry, Stamp } from '../../fs/exchange.ts';
import { root } from './terminal.ts';

/** A file this young could be rewritten without its times showing it, so it is hashed again in each round. */
const SETTLE_MS = 2000;

const hashOf = (data: string | Uint8Array): string => createHash('sha1').update(data).digest('hex');

const signatureOf = (stats: fs.Stats | undefined): string =>
  stats ? `${stats.ino} ${stats.size} ${stats.mode} ${stats.mtimeMs} ${stats.ctimeMs}` : '';

function statOf(place: string, stat: (place: string) => fs.Stats = fs.lstatSync): fs.Stats | undefined {
  try {
    return stat(place);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/**
 * A cheap summary of node_modules that changes with each install. It covers the names there and in the scopes, and each
 * package.json.
 */
function signatureOfPackages(place: string, isListed = true): string[] {
  return (isListed ? fs.readdirSync(place) : ['package.json']).flatMap((name) => {
    const stats = statOf(`${place}/${name}`, fs.statSync);
    const below = stats?.isDirectory() ? signatureOfPackages(`${place}/${name}`, /^(@|\.bin$)/.test(name)) : [];
    return [name, signatureOf(stats), ...below];
  });
}

const sandboxTarget = (place: string): string => {
  const target = fs.readlinkSync(place);
  return target.startsWith(`${root}/`) ? target.slice(root.length) : target;
};

function typeOf(stats: fs.Stats): 'file' | 'directory' | 'symlink' | undefined {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'directory';
  return stats.isSymbolicLink() ? 'symlink' : undefined;
}

function listPackages(top: string, below = ''): Extract<SharedEntry, { type: 'remote' }>['entries'] {
  return fs.readdirSync(`${top}/${below}`).flatMap((name) => {
    const path = below + name;
    const stats = statOf(`${top}/${path}`);
    const type = stats && typeOf(stats);
    if (!stats || !type) return [];
    const target = type === 'symlink' ? sandboxTarget(`${top}/${path}`) : undefined;
    const entry = { path, type, size: stats.size, mode: stats.mode & 0o777, mtimeMs: stats.mtimeMs, target } as const;
    return [entry, ...(type === 'directory' ? listPackages(top, `${path}/`) : [])];
  });
}

/** The container's files in an exchange. Stamps go by content, since its clock may be coarse. */
export class ContainerSide implements ExchangeSide {
  readonly isSandbox = false;
  readonly #agreed: AgreedStamps;
  readonly #settled = new Map<string, readonly [signature: string, stamp: Stamp]>();

  constructor(agreed: AgreedStamps) {
    this.#agreed = agreed;
  }

  stamp(path: string): Stamp | undefined {
    const place = root + path;
    const stats = statOf(place);
    if (stats?.isSymbolicLink()) return `symlink ${fs.readlinkSync(place)}`;
    if (stats?.isDirectory()) {
      if (!this.#isRemote(path)) return 'directory';
      return `remote ${hashOf(signatureOfPackages(place).join())}`;
    }
    const [signature, settled] = this.#settled.get(path) ?? [];
    if (signature === signatureOf(stats)) return settled;
    this.#settled.delete(path);
    if (!stats?.isFile()) return undefined;
    const isSettled = Date.now() - Math.max(stats.mtimeMs, stats.ctimeMs) > SETTLE_MS;
    const stamp: Stamp = `file ${stats.mode} ${hashOf(fs.readFileSync(place))}`;
    if (isSettled) this.#settled.set(path, [signatureOf(stats), stamp]);
    return stamp;
  }

  names(directory: string): readonly string[] {
    return fs.readdirSync(root + directory);
  }

  read(path: string): SharedEntry {
    const place = root + path;
    const stats = fs.lstatSync(place);
    if (stats.isDirectory()) {
      if (!this.#isRemote(path)) return { type: 'directory' };
      return { type: 'remote', entries: listPackages(place) };
    }
    if (stats.isFile()) return { type: 'file', mode: stats.mode & 0o777, bytes: fs.readFileSync(place) };
    return { type: 'symlink', target: sandboxTarget(place) };
  }

  write(path: string, entry: SharedEntry): void {
    const place = root + path;
    fs.mkdirSync(entry.type === 'directory' ? place : dirname(place), { recursive: true });
    if (entry.type === 'symlink') {
      fs.rmSync(place, { force: true });
      fs.symlinkSync(entry.target.startsWith('/') ? root + entry.target : entry.target, place);
    } else if (entry.type === 'file') {
      if (fs.existsSync(place)) fs.chmodSync(place, 0o600);
      fs.writeFileSync(place, entry.bytes);
      fs.chmodSync(place, entry.mode);
    }
  }

  remove(path: string): void {
    if (this.stamp(path) === 'directory') fs.rmdirSync(root + path);
    else fs.rmSync(root + path, { recursive: true });
  }

  rename(from: string, to: string): void {
    fs.renameSync(root + from, root + to);
  }

  /** A node_modules that was made in the sandbox is an ordinary directory. */
  #isRemote(path: string): boolean {
    return basename(path) === 'node_modules' && this.#agreed.get(path) !== 'directory';
  }
}
