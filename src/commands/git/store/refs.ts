import { ancestorsOf, isWithin } from '../../../fs/paths.ts';
import { splitLines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { lines } from '../wording.ts';
import { pathsOf } from './entries.ts';
import type { Folder } from './folder.ts';
import { NO_OID } from './objects.ts';
import { formatSignature, parseSignature, type Signature } from './signatures.ts';

export interface ReflogEntry {
  readonly from: string;
  readonly to: string;
  readonly who: Signature;
  readonly message: string;
}

const MAX_LINKS = 5;

export const isRefName = (name: string): boolean =>
  !/[\0- \x7f~^:?*[\\]|\.\.|@\{|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$|^@$/.test(name);

export const shortName = (ref: string): string => ref.replace(/^refs\/((heads|tags|remotes)\/)?/, '');

export const meaningsOf = (name: string): string[] => [
  name,
  ...['', 'tags/', 'heads/', 'remotes/'].map((kind) => `refs/${kind}${name}`),
  `refs/remotes/${name}/HEAD`,
];

const formatLogEntry = ({ from, to, who, message }: ReflogEntry): string =>
  `${from} ${to} ${formatSignature(who)}${message && `\t${message.trim().replace(/\s+/g, ' ')}`}`;

/** Loose and packed references, and their logs. */
export class Refs {
  readonly #own: Folder;
  readonly #common: Folder;
  /** The value of `core.logAllRefUpdates`. */
  readonly #logging: string;
  readonly #signer: () => Signature;
  #packed: Map<string, string> | undefined;

  constructor(own: Folder, common: Folder, logging: string, signer: () => Signature) {
    this.#own = own;
    this.#common = common;
    this.#logging = logging;
    this.#signer = signer;
  }

  /** Looks again at the packed references, which another git may have changed. */
  rescan(): void {
    this.#packed = undefined;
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
  shorten(ref: string, isStrict = true): string {
    const rivalsOf = (name: string): string[] =>
      meaningsOf(name).slice(0, isStrict ? undefined : meaningsOf(name).indexOf(ref));
    const isClear = (name: string): boolean => rivalsOf(name).every((other) => other === ref || !this.resolve(other));
    return [shortName(ref), ref.replace(/^refs\//, '')].find(isClear) ?? ref;
  }

  /** Names with their objects, in order. `prefix` ends in a slash. */
  list(prefix = 'refs/'): Map<string, string> {
    const folders = this.#own.path === this.#common.path ? [this.#common] : [this.#common, this.#own];
    const loose = new Map(
      folders.flatMap((folder) => folder.filesBelow(prefix.slice(0, -1))).map((name) => [name, '']),
    );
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
    this.#checkUnlocked(ref);
    this.#folderOf(ref).write(ref, `${oid}\n`);
    if (from !== oid) this.record(ref, from, oid, message);
    if (name !== ref && name !== 'HEAD') this.record(name, from, oid, message);
    if (ref !== 'HEAD' && this.follow('HEAD') === ref) this.record('HEAD', from, oid, message);
  }

  /** Makes a reference point to another, or straight to an object. */
  point(name: string, target: string, message?: string): void {
    const [from, wasSymbolic] = [this.resolve(name), this.targetOf(name)];
    const isSymbolic = !/^[\da-f]{40}$/.test(target);
    if (this.#read(name) === undefined) this.#makeRoom(name);
    this.#checkUnlocked(name);
    this.#folderOf(name).write(name, isSymbolic ? `ref: ${target}\n` : `${target}\n`);
    const to = this.resolve(name);
    if (to && message !== undefined && (isSymbolic || wasSymbolic || from !== to)) this.record(name, from, to, message);
  }

  delete(name: string): void {
    if (!isRefName(name)) throw fatal(`refusing to update ref with bad name '${name}'`);
    if (this.#read(name) === undefined) return;
    this.#checkUnlocked(name);
    // The packed value is removed first. Otherwise a kill between the two steps would bring that older value back.
    if (this.#packedRefs().has(name))
      this.#writePacked(new Map([...this.#packedRefs()].filter(([ref]) => ref !== name)));
    this.#removeFiles(name, `logs/${name}`);
  }

  /** Moves references into `packed-refs`. Their logs stay. */
  pack(names: readonly string[], keepsLoose = false): void {
    const movable = names.filter((name) => !this.targetOf(name) && this.#folderOf(name) === this.#common);
    this.#writePacked(
      new Map([...this.#packedRefs(), ...movable.map((name) => [name, this.resolve(name) as string] as const)]),
    );
    for (const name of keepsLoose ? [] : movable) this.#removeFiles(name, name);
  }

  hasLog(name: string): boolean {
    return this.#folderOf(name).read(`logs/${name}`) !== undefined;
  }

  /** From now on, the reference's moves are logged. */
  startLog(name: string): void {
    this.#folderOf(name).append(`logs/${name}`, '');
  }

  /** The names of all references that have a log. */
  logged(): string[] {
    return [
      ...(this.hasLog('HEAD') ? ['HEAD'] : []),
      ...this.#common.filesBelow('logs/refs').map((path) => path.slice('logs/'.length)),
    ];
  }

  /** A reference's log, newest first. */
  log(name: string): ReflogEntry[] {
    return splitLines(this.#folderOf(name).read(`logs/${name}`) ?? '')
      .reverse()
      .map((line) => {
        const [who, message = ''] = line.slice(82).split(/\t(.*)/);
        return { from: line.slice(0, 40), to: line.slice(41, 81), who: parseSignature(who), message };
      });
  }

  setLog(name: string, entries: readonly ReflogEntry[]): void {
    this.#folderOf(name).write(`logs/${name}`, lines(entries.toReversed(), formatLogEntry));
  }

  record(name: string, from: string | undefined, to: string, message: string): void {
    const isUsual = this.#logging === 'true' && /^HEAD$|^refs\/(heads|remotes|notes)\//.test(name);
    const isForced = name === 'refs/stash' || (this.#logging === 'always' && /^HEAD$|^refs\//.test(name));
    if (!isUsual && !isForced && !this.hasLog(name)) return;
    this.#folderOf(name).append(
      `logs/${name}`,
      `${formatLogEntry({ from: from ?? NO_OID, to, who: this.#signer(), message })}\n`,
    );
  }

  #checkUnlocked(ref: string): void {
    const folder = this.#folderOf(ref);
    if (folder.has(`${ref}.lock`))
      throw fatal(`cannot lock ref '${ref}': Unable to create '${folder.pathOf(ref)}.lock': File exists.`);
  }

  #writePacked(refs: Map<string, string>): void {
    if (this.#common.has('packed-refs.lock'))
      throw fatal(`Unable to create '${this.#common.pathOf('packed-refs.lock')}': File exists.`);
    this.#common.write(
      'packed-refs',
      lines(pathsOf(refs), (ref) => `${refs.get(ref)} ${ref}`),
    );
    this.#packed = refs;
  }

  /** Also removes the directories that this leaves empty, except those such as `refs/heads`. */
  #removeFiles(name: string, ...paths: string[]): void {
    const folder = this.#folderOf(name);
    for (const path of new Set([name, ...paths])) {
      folder.remove(path);
      for (const above of ancestorsOf(path).reverse())
        if (/refs\/[^/]+\/./.test(above) && folder.list(above).length === 0) folder.remove(above);
    }
  }

  /**
   * Fails where a new reference would lie below another, or above it. `planned` are about to be made, and `leaving` is
   * about to go.
   */
  checkRoom(ref: string, planned: Iterable<string> = [], leaving?: string): void {
    if (!isRefName(ref) || !/^refs\/|^[A-Z_]+$/.test(ref)) throw fatal(`refusing to update ref with bad name '${ref}'`);
    const rival =
      [...ancestorsOf(ref).filter((name) => this.resolve(name)), ...this.list(`${ref}/`).keys()].find(
        (name) => name !== leaving,
      ) ?? [...planned].find((other) => other !== ref && (isWithin(other, ref) || isWithin(ref, other)));
    if (rival) throw fatal(`cannot lock ref '${ref}': '${rival}' exists; cannot create '${ref}'`);
  }

  #makeRoom(ref: string): void {
    this.checkRoom(ref);
    for (const path of [ref, `logs/${ref}`])
      if (this.#common.fs.isDirectory(this.#common.pathOf(path))) this.#common.remove(path);
  }

  #folderOf(name: string): Folder {
    return /^refs\/(?!(bisect|worktree|rewritten)\/)/.test(name) ? this.#common : this.#own;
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
