// The engine's mounts.
import { type ChangeSet, type ChangeTracker, type InodeRecord, recordOf } from '../../fs/change-set.ts';
import { SystemError } from '../../fs/errors.ts';
import { Files } from '../../fs/files.ts';
import type { DirectoryNode, Inode } from '../../fs/inode.ts';
import { baseName, dirName, isWithin } from '../../fs/paths.ts';
import { makeInode } from '../../fs/tree.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { MountedFolder } from './mounted-folder.ts';
import { describeDifference, findDifferences } from './pending.ts';
import type { ClaimChange, ConflictChoice, MountRequest, PendingChange, WriteBackReport } from './protocol.ts';
import { causeOf, type MountSource } from './source.ts';
import { CustomSourceClient } from './sources/custom.ts';
import { DiskSource } from './sources/disk.ts';
import { HandleSource } from './sources/handle.ts';
import { writeBack } from './write-back.ts';

/** What the host must hear along with the next change set. */
export interface MountNews {
  /**
   * Inodes that were taken over from a source or given back to it. No author made these changes, so no diff shows them.
   */
  readonly baseline: ChangeSet;
  readonly claims: readonly ClaimChange[];
}

/** Stands in for a source that could not be opened again, so that its folder fails and does not look empty. */
const brokenSource = (error: unknown): MountSource => {
  const fail = (): never => {
    throw error;
  };
  return { isPosix: false, answersLater: false, list: fail, read: fail, writer: undefined };
};

export class MountTable {
  readonly #kernel: Kernel;
  readonly #tracker: ChangeTracker;
  readonly #mounts = new Map<string, MountedFolder>();
  #adopted: InodeRecord[] = [];
  #dropped: number[] = [];
  #claims: ClaimChange[] = [];
  /** Refreshing and writing back wait for each other on this queue. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(kernel: Kernel, tracker: ChangeTracker) {
    this.#kernel = kernel;
    this.#tracker = tracker;
  }

  /** Puts back a mount of an earlier engine. Its source is first listed before the next call. */
  resume(request: MountRequest): void {
    try {
      this.#attach(request, this.#open(request));
    } catch (error) {
      this.#attach(request, brokenSource(error));
    }
  }

  async mount(request: MountRequest): Promise<void> {
    const source = this.#open(request);
    try {
      await source.refresh?.();
      source.list('');
      this.#checkPlace(request);
      this.#attach(request, source);
    } catch (error) {
      source.close?.();
      throw error;
    }
  }

  /** Unless `discards`, it throws if changes are pending. */
  unmount(path: string, discards: boolean): Promise<void> {
    return this.#withFreshListings(path, async (mount) => {
      const count = discards ? 0 : (await findDifferences(mount)).length;
      if (count > 0)
        throw new Error(`${count} pending change(s) would be lost: write them back, or pass { discard: true }`);
      const inner = [...this.#mounts.keys()].find((other) => other !== path && isWithin(path, other));
      if (inner) throw new Error(`${inner} is mounted inside it`);
      for (const entry of [...mount.root.knownEntries.values()]) mount.drop(entry);
      if (mount.root.isShadow) mount.drop(mount.root);
      this.#detach(path, mount);
    });
  }

  /**
   * Makes outside changes visible: everywhere, or at least on the way to `paths`. It gives a promise only if a source
   * must fetch its listings first.
   */
  refresh(paths?: readonly string[]): Promise<void> | undefined {
    const below = (mount: string): string[] | undefined =>
      paths?.filter((path) => isWithin(mount, path)).map((path) => path.slice(mount.length + 1));
    const fetching = [...this.#mounts].filter(([path, { source }]) => source.refresh && below(path)?.length !== 0);
    const expire = (): void => {
      for (const mount of this.#mounts.values()) mount.expire();
    };
    if (fetching.length === 0) {
      expire();
      return undefined;
    }
    return this.#inTurn(async () => {
      await Promise.all(fetching.map(([path, { source }]) => source.refresh?.(below(path))));
      expire();
    });
  }

  pendingChanges(path: string, withContents: boolean): Promise<PendingChange[]> {
    return this.#withFreshListings(path, async (mount) => {
      const changes: PendingChange[] = [];
      for (const difference of await findDifferences(mount))
        changes.push(await describeDifference(mount, path, difference, withContents));
      return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
    });
  }

  writeBack(path: string, choice: ConflictChoice): Promise<WriteBackReport> {
    return this.#withFreshListings(path, async (mount) => {
      const { written, conflicts, failures } = await writeBack(mount, this.#kernel.tree, choice);
      await mount.source.refresh?.();
      mount.expire();
      const spell = (below: readonly string[]): string[] => [...new Set(below)].map((one) => `${path}/${one}`).sort();
      return {
        written: spell(written),
        conflicts: spell(conflicts),
        failures: failures.map(([below, cause]) => [`${path}/${below}`, cause]),
      };
    });
  }

  /**
   * Gives what has happened since the last call, if anything has. It also detaches the mounts whose root a program has
   * removed.
   */
  takeNews(): MountNews | undefined {
    for (const [path, mount] of this.#mounts) if (mount.root.removed) this.#detach(path, mount);
    if (this.#adopted.length + this.#dropped.length + this.#claims.length === 0) return undefined;
    const dropped = new Set(this.#dropped);
    const baseline = { changed: this.#adopted.filter(({ ino }) => !dropped.has(ino)), removed: this.#dropped };
    const news = { baseline, claims: this.#claims };
    this.#adopted = [];
    this.#dropped = [];
    this.#claims = [];
    return news;
  }

  dispose(): void {
    for (const { source } of this.#mounts.values()) source.close?.();
  }

  #open({ path, source }: MountRequest): MountSource {
    if (source.kind === 'disk') return new DiskSource(source.path, path);
    if (source.kind === 'handle') return new HandleSource(source.handle);
    return new CustomSourceClient(this.#kernel.host, path, source.canWrite);
  }

  #checkPlace({ path, claims }: MountRequest): void {
    const fs = new Files(this.#kernel.tree);
    const inode = fs.find(path, false);
    if (this.#mounts.has(path)) throw new Error('something is mounted there already');
    if (fs.find(dirName(path)) && fs.realpath(dirName(path)) !== dirName(path))
      throw new Error('its path goes through a link');
    if (inode && (inode.type !== 'directory' || inode.volatile))
      throw new SystemError(inode.volatile ? 'EACCES' : 'ENOTDIR');
    if (inode?.type === 'directory' && inode.entries.size > 0 && !claims) throw new SystemError('ENOTEMPTY');
  }

  #attach({ path, access, claims }: MountRequest, source: MountSource): void {
    const { tree } = this.#kernel;
    const mount = new MountedFolder(
      tree,
      this.#makeRoot(path, access === 'delete'),
      { source, access, claims: new Map(claims) },
      {
        onAdopted: (inode) => this.#adopt(inode),
        onDropped: ({ ino }) => {
          if (this.#tracker.forget(ino)) this.#dropped.push(ino);
        },
        onClaim: (below, claim) => this.#claims.push([path, below, claim]),
      },
    );
    this.#mounts.set(path, mount);
    tree.mounts.add(mount);
    tree.waitsForContents ||= source.answersLater;
    tree.revision++;
  }

  /** Finds or makes the mount's directory. With `isShadow` it is a shadow, so that it is never saved. */
  #makeRoot(path: string, isShadow: boolean): DirectoryNode {
    const { tree } = this.#kernel;
    const fs = new Files(tree);
    fs.mkdirAll(isShadow ? dirName(path) : path);
    const existing = fs.find(path, false);
    if (existing?.type === 'directory') {
      existing.mount?.beforeChange(existing, 'metadata');
      return existing;
    }
    const root = makeInode('directory', tree.takeIno(), 0o755, tree.now());
    tree.addShadow(fs.stat(dirName(path)) as DirectoryNode, baseName(path), root);
    return root;
  }

  #adopt(inode: Inode): void {
    this.#adopted.push(recordOf(inode));
    this.#tracker.assumeKnown(inode.ino);
  }

  #detach(path: string, mount: MountedFolder): void {
    this.#mounts.delete(path);
    this.#kernel.tree.mounts.delete(mount);
    this.#kernel.tree.revision++;
    this.#claims.push([path]);
    mount.root.setMount(mount.root.removed ? undefined : mount.root.parent.mount);
    mount.source.close?.();
  }

  #withFreshListings<Result>(path: string, work: (mount: MountedFolder) => Promise<Result>): Promise<Result> {
    return this.#inTurn(async () => {
      const mount = this.#mounts.get(path);
      if (!mount) throw new Error('nothing is mounted there');
      await mount.source.refresh?.();
      mount.expire();
      return work(mount);
    }).catch((error) => {
      throw new Error(causeOf(error));
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }
}
