import { ancestorsOf } from '../../../fs/paths.ts';
import { splitLines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { lines } from '../wording.ts';
import type { Folder } from './folder.ts';
import { NO_OID } from './objects.ts';
import { formatSignature, parseSignature, type Signature } from './signatures.ts';
import { pathsOf } from './trees.ts';

export interface LogEntry {
  readonly from: string;
  readonly to: string;
  readonly who: Signature;
  readonly message: string;
}

const MAX_LINKS = 5;

export const isRefName = (name: string): boolean =>
  !/[\0- \x7f~^:?*[\\]|\.\.|@\{|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$|^@$/.test(name);

export const shortName = (ref: string): string => ref.replace(/^refs\/((heads|tags|remotes)\/)?/, '');

const meaningsOf = (name: string): string[] => [
  name,
  ...['', 'tags/', 'heads/', 'remotes/'].map((kind) => `refs/${kind}${name}`),
  `refs/remotes/${name}/HEAD`,
];

const formatLogEntry = ({ from, to, who, message }: LogEntry): string =>
  `${from} ${to} ${formatSignature(who)}${message && `\t${message.trim().replace(/\s+/g, ' ')}`}`;

/** Loose and packed references, and their logs. */
export class Refs {
  readonly #own: Folder;
  readonly #common: Folder;
  readonly #keepsLogs: boolean;
  readonly #signer: () => Signature;
  #packed: Map<string, string> | undefined;

  constructor(own: Folder, common: Folder, keepsLogs: boolean, signer: () => Signature) {
    this.#own = own;
    this.#common = common;
    this.#keepsLogs = keepsLogs;
    this.#signer = signer;
  }

  /** What a symbolic reference points to. */
  targetOf(name: string): string | undefined {
    return /^ref: (.*)/.exec(this.#read(name) ?? '')?.[1];
  }

  /** The name at the end of any symbolic references. */
  follow(name: string, links = 0): string {
    const target = links < MAX_LINKS ? this.targetOf(name) : undefined;
    return target ? this.follow(target, links + 1) : name;
  }

  resolve(name: string): string | undefined {
    return /^[\da-f]{40}/.exec(this.#read(this.follow(name)) ?? '')?.[0];
  }

  /** The whole name of the reference that a user means. */
  expand(name: string): string | undefined {
    return meaningsOf(name).find((candidate) => this.resolve(candidate));
  }

  /** The shortest name that means this reference and no other. */
  shorten(ref: string): string {
    const isClear = (name: string): boolean => meaningsOf(name).every((other) => other === ref || !this.resolve(other));
    return [shortName(ref), ref.replace(/^refs\//, '')].find(isClear) ?? ref;
  }

  /** Names with their objects, in order. `prefix` ends in a slash. */
  list(prefix = 'refs/'): Map<string, string> {
    const loose = new Map(this.#common.filesBelow(prefix.slice(0, -1)).map((name) => [name, '']));
    const found = new Map<string, string>();
    for (const name of pathsOf(loose, this.#packedRefs())) {
      const oid = name.startsWith(prefix) && this.resolve(name);
      if (oid) found.set(name, oid);
    }
    return found;
  }

  /** Moves a reference, or the one that it points to. */
  update(name: string, oid: string, message = ''): void {
    const ref = this.follow(name);
    const from = this.resolve(ref);
    if (!from) this.#makeRoom(ref);
    this.#folderOf(ref).write(ref, `${oid}\n`);
    if (from !== oid) this.record(ref, from, oid, message);
    if (ref !== 'HEAD' && this.targetOf('HEAD') === ref) this.record('HEAD', from, oid, message);
  }

  /** Makes a reference point to another, or straight to an object. */
  point(name: string, target: string, message?: string): void {
    const [from, wasSymbolic] = [this.resolve(name), this.targetOf(name)];
    const isSymbolic = target.startsWith('refs/');
    this.#folderOf(name).write(name, isSymbolic ? `ref: ${target}\n` : `${target}\n`);
    const to = this.resolve(name);
    if (to && message !== undefined && (isSymbolic || wasSymbolic || from !== to)) this.record(name, from, to, message);
  }

  delete(name: string): void {
    if (!isRefName(name)) throw fatal(`refusing to update ref with bad name '${name}'`);
    if (this.#read(name) === undefined) return;
    this.#folderOf(name).remove(name, `logs/${name}`);
    if (!this.#packedRefs().delete(name)) return;
    this.#common.write(
      'packed-refs',
      lines(this.#packedRefs(), ([ref, oid]) => `${oid} ${ref}`),
    );
  }

  /** Newest first. */
  log(name: string): LogEntry[] {
    return splitLines(this.#folderOf(name).read(`logs/${name}`) ?? '')
      .reverse()
      .map((line) => {
        const [who, message = ''] = line.slice(82).split('\t');
        return { from: line.slice(0, 40), to: line.slice(41, 81), who: parseSignature(who), message };
      });
  }

  setLog(name: string, entries: readonly LogEntry[]): void {
    this.#folderOf(name).write(`logs/${name}`, lines(entries.toReversed(), formatLogEntry));
  }

  record(name: string, from: string | undefined, to: string, message: string): void {
    if (name !== 'refs/stash' && !(this.#keepsLogs && /^HEAD$|^refs\/(heads|remotes)\//.test(name))) return;
    this.#folderOf(name).append(
      `logs/${name}`,
      `${formatLogEntry({ from: from ?? NO_OID, to, who: this.#signer(), message })}\n`,
    );
  }

  #makeRoom(ref: string): void {
    if (!isRefName(ref) || !/^refs\/|^[A-Z_]+$/.test(ref)) throw fatal(`refusing to update ref with bad name '${ref}'`);
    const rival = ancestorsOf(ref).find((name) => this.resolve(name)) ?? [...this.list(`${ref}/`).keys()][0];
    if (rival) throw fatal(`cannot lock ref '${ref}': '${rival}' exists; cannot create '${ref}'`);
    for (const path of [ref, `logs/${ref}`])
      if (this.#common.fs.isDirectory(this.#common.pathOf(path))) this.#common.remove(path);
  }

  #folderOf(name: string): Folder {
    return /^refs\/(?!bisect\/)/.test(name) ? this.#common : this.#own;
  }

  #read(name: string): string | undefined {
    return isRefName(name) ? (this.#folderOf(name).read(name) ?? this.#packedRefs().get(name)) : undefined;
  }

  #packedRefs(): Map<string, string> {
    this.#packed ??= new Map(
      Array.from((this.#common.read('packed-refs') ?? '').matchAll(/^([\da-f]{40}) (.+)/gm), ([, oid, name]) => [
        name,
        oid,
      ]),
    );
    return this.#packed;
  }
}
