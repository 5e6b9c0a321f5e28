// Works out how to take back some authors' edits without losing anything that others did.
import { contentOf, type InodeRecord } from '../../fs/change-set.ts';
import { ROOT_INO } from '../../fs/inode.ts';
import { equalBytes } from '../../text/bytes.ts';
import { isSameVersion } from './file-changes.ts';
import type { OwnEdit, OwnEdits } from './own-changes.ts';
import type { Replaced, Replica } from './replica.ts';

export interface UndoPlan {
  /** The record that each inode goes back to; nothing for one that is removed. */
  readonly records: Replaced;
  /** The paths at which changes stay, because of what someone else has done since. */
  readonly kept: readonly string[];
}

/** The plan for one inode: the record that it goes back to, and when the oldest edit that this takes back began. */
interface Reversal {
  target: InodeRecord | undefined;
  readonly startedAt: number;
}

/** An inode's names, each as `PARENT_INO/NAME`. */
const namesOf = (record: InodeRecord | undefined): string[] => record?.links.map((link) => link.join('/')) ?? [];
const isRepository = (record: InodeRecord | undefined): boolean =>
  record?.type === 'directory' && record.links[0]?.[1] === '.git';

const startsWith = (bytes: Uint8Array, start: Uint8Array): boolean =>
  equalBytes(bytes.subarray(0, start.length), start);

class UndoPlanner {
  readonly #present: Replica['records'];
  readonly #own: OwnEdits;
  readonly #reversals = new Map<number, Reversal>();
  /** The edits that stay, by inode. */
  readonly #kept: OwnEdits = new Map();
  /** The names of the authors' files that someone else has since changed or removed. */
  readonly #takenOver = new Set<string>();
  /**
   * For each name, when the last edit that is not undone touched it. Undoing an earlier edit must not add or remove
   * that name.
   */
  readonly #pinnedUntil = new Map<string, number>();

  constructor(replica: Replica, own: OwnEdits) {
    this.#present = replica.records;
    this.#own = own;
  }

  plan(): UndoPlan {
    const holders = this.#nameHolders();
    for (const [ino, edits] of this.#own) this.#reverse(ino, edits, holders);
    this.#keepSharedRepositories();
    // Keeping one file can force another to stay, such as its directory.
    let hasChanged = true;
    while (hasChanged && this.#reversals.size > 0)
      hasChanged = this.#keepDirectoriesInUse() || this.#keepMisfits() || this.#keepLastCopies();
    const changing = [...this.#reversals].filter(([ino, { target }]) => target !== this.#present.get(ino));
    const kept = [...this.#kept.keys()].map((ino) => this.#pathOf(this.#repositoryOf(ino) ?? ino));
    return { records: new Map(changing.map(([ino, { target }]) => [ino, target])), kept: [...new Set(kept)].sort() };
  }

  /** Goes back through an inode's edits until it meets a change by someone else. */
  #reverse(ino: number, edits: readonly OwnEdit[], holders: ReadonlyMap<string, number>): void {
    const isTheirs = (name: string): boolean => !this.#own.has(holders.get(name) ?? ino);
    let target = this.#present.get(ino);
    for (const [index, edit] of [...edits.entries()].reverse()) {
      if (isSameVersion(edit.after, target)) {
        target = edit.before;
        this.#reversals.set(ino, { target, startedAt: edit.startedAt });
        continue;
      }
      for (const name of namesOf(edit.after)) this.#takenOver.add(name);
      if (isSameVersion(edit.before, target) && (target || !namesOf(edit.after).some(isTheirs))) {
        // Someone has taken this edit back already. If they left its name empty, the name stays empty.
        this.#pin(
          namesOf(edit.after).filter((name) => !holders.has(name)),
          edit.endedAt,
        );
      } else {
        this.#keep(ino, edits.slice(0, index + 1));
        return;
      }
    }
  }

  /** Keeps a whole `.git` if anyone else has changed it, because their commit may need the authors' objects. */
  #keepSharedRepositories(): void {
    const repositories = new Map([...this.#own.keys()].map((ino) => [ino, this.#repositoryOf(ino)]));
    const beganAtMs = new Map<number | undefined, number>();
    for (const [ino, repository] of repositories) {
      const [first] = this.#own.get(ino) as OwnEdit[];
      if (repository) beganAtMs.set(repository, Math.min(beganAtMs.get(repository) ?? Infinity, first.beganAtMs));
    }
    const earliest = Math.min(...beganAtMs.values());
    const shared = new Set([...this.#kept.keys()].map((ino) => repositories.get(ino)));
    for (const { ino, type, ctimeMs } of this.#present.values()) {
      if (ctimeMs <= earliest || type === 'directory' || this.#reversals.has(ino)) continue;
      const repository = this.#repositoryOf(ino);
      if (ctimeMs > (beganAtMs.get(repository) ?? Infinity)) shared.add(repository);
    }
    for (const [ino, repository] of repositories) if (repository && shared.has(repository)) this.#giveUp(ino);
  }

  /**
   * Keeps or brings back each directory that the plan would remove although it still has entries. Tells whether it
   * changed the plan.
   */
  #keepDirectoriesInUse(): boolean {
    const parents = new Set(this.#outcome().flatMap(({ links }) => links.map(([parent]) => parent)));
    const needed = [...this.#reversals].filter(([ino, { target }]) => !target && parents.has(ino));
    for (const [ino, reversal] of needed) {
      if (this.#present.has(ino)) this.#giveUp(ino);
      else reversal.target = this.#lastKnown(ino);
    }
    return needed.length > 0;
  }

  /**
   * Gives up each reversal whose old name is taken or pinned, or whose old directory is gone. Tells whether it changed
   * the plan.
   */
  #keepMisfits(): boolean {
    const holders = this.#nameHolders();
    const misfits = [...this.#reversals].filter(([ino, { target, startedAt }]) => {
      const [now, then] = [namesOf(this.#present.get(ino)), namesOf(target)];
      const changed = [...now, ...then].filter((name) => now.includes(name) !== then.includes(name));
      return (
        changed.some((name) => (this.#pinnedUntil.get(name) ?? 0) >= startedAt) ||
        then.some((name) => holders.get(name) !== ino) ||
        target?.links.some(([parent]) => !this.#leadsToRoot(parent))
      );
    });
    for (const [ino, { target }] of misfits) {
      const holder = holders.get(namesOf(target)[0]) ?? ino;
      // As after `rm -r build; mkdir build`: what was in the old directory can go back into the new one.
      const hasSuccessor =
        target?.type === 'directory' &&
        !isRepository(target) &&
        !this.#present.has(ino) &&
        holder !== ino &&
        this.#recordAfter(holder)?.type === 'directory';
      if (hasSuccessor) {
        // The other misfits may fit now, so the next round judges them again.
        this.#redirect(ino, holder);
        return true;
      }
      this.#giveUp(ino);
    }
    return misfits.length > 0;
  }

  /**
   * Where an old file cannot come back, a new file may hold all that is left of its content, so a copy of it is kept.
   * If it was removed with nothing in its place, as by gzip, all new files of that call are kept. Tells whether it
   * changed the plan.
   */
  #keepLastCopies(): boolean {
    const lostContents: Uint8Array[] = [];
    const callsThatRemoved = new Set<number>();
    for (const [ino, edits] of this.#kept) {
      const left = contentOf(this.#recordAfter(ino));
      for (const { before, after, beganAtMs } of this.#repositoryOf(ino) ? [] : edits) {
        const content = contentOf(before);
        if (startsWith(left, content)) continue;
        lostContents.push(content);
        if (!after && !namesOf(before).some((name) => this.#takenOver.has(name))) callsThatRemoved.add(beganAtMs);
      }
    }
    if (lostContents.length === 0) return false;
    const copies = [...this.#reversals].filter(([ino, { target }]) => {
      if (target || this.#lastKnown(ino)?.type !== 'file' || this.#repositoryOf(ino)) return false;
      const content = contentOf(this.#present.get(ino));
      const isOfThatCall = this.#own.get(ino)?.some(({ beganAtMs }) => callsThatRemoved.has(beganAtMs));
      return isOfThatCall || lostContents.some((lost) => startsWith(content, lost));
    });
    for (const [ino] of copies) this.#giveUp(ino);
    return copies.length > 0;
  }

  /** The inode that will have each name: the one that has it now and keeps it, or else the one that lost it last. */
  #nameHolders(): Map<string, number> {
    const latestLast = [...this.#reversals].sort(([, a], [, b]) => a.startedAt - b.startedAt);
    const holders = new Map(latestLast.flatMap(([ino, { target }]) => namesOf(target).map((name) => [name, ino])));
    for (const record of this.#present.values()) {
      const after = this.#reversals.has(record.ino) ? namesOf(this.#recordAfter(record.ino)) : undefined;
      for (const name of namesOf(record)) if (after?.includes(name) !== false) holders.set(name, record.ino);
    }
    return holders;
  }

  /** Sends what would go back into `directory` into `successor` instead. */
  #redirect(directory: number, successor: number): void {
    this.#reversals.delete(directory);
    for (const reversal of this.#reversals.values()) {
      const { target } = reversal;
      if (!target?.links.some(([parent]) => parent === directory)) continue;
      const links = target.links.map(([parent, name]) => [parent === directory ? successor : parent, name] as const);
      reversal.target = { ...target, links };
    }
  }

  #giveUp(ino: number): void {
    this.#reversals.delete(ino);
    this.#keep(ino, this.#own.get(ino) ?? []);
  }

  #keep(ino: number, edits: readonly OwnEdit[]): void {
    this.#kept.set(ino, [...edits]);
    for (const { before, after, endedAt } of edits) this.#pin([...namesOf(before), ...namesOf(after)], endedAt);
  }

  #pin(names: readonly string[], time: number): void {
    for (const name of names) this.#pinnedUntil.set(name, Math.max(this.#pinnedUntil.get(name) ?? 0, time));
  }

  #recordAfter(ino: number): InodeRecord | undefined {
    return this.#reversals.has(ino) ? this.#reversals.get(ino)?.target : this.#present.get(ino);
  }

  /** All records as the plan so far leaves them. */
  #outcome(): InodeRecord[] {
    const inos = new Set([...this.#present.keys(), ...this.#reversals.keys()]);
    return [...inos].flatMap((ino) => this.#recordAfter(ino) ?? []);
  }

  #leadsToRoot(ino: number): boolean {
    return this.#ancestry(ino, (at) => this.#recordAfter(at)).at(-1)?.ino === ROOT_INO;
  }

  #lastKnown(ino: number): InodeRecord | undefined {
    const present = this.#present.get(ino);
    return (
      present ??
      this.#own
        .get(ino)
        ?.flatMap(({ before, after }) => [before, after])
        .findLast(Boolean)
    );
  }

  /** An inode and the directories above it, as far as they are known. */
  #ancestry(ino: number, find = (at: number) => this.#lastKnown(at)): InodeRecord[] {
    const chain: InodeRecord[] = [];
    for (let record = find(ino); record && !chain.includes(record); record = find(record.links[0]?.[0]))
      chain.push(record);
    return chain;
  }

  #repositoryOf(ino: number): number | undefined {
    return this.#ancestry(ino).find(isRepository)?.ino;
  }

  /** A path starts with `…` where someone else has removed a directory on it. */
  #pathOf(ino: number): string {
    const names = this.#ancestry(ino).map(({ links }) => links[0]?.[1] ?? '');
    return (names.at(-1) === '' ? names : [...names, '…']).reverse().join('/') || '/';
  }
}

export const planUndo = (replica: Replica, own: OwnEdits): UndoPlan => new UndoPlanner(replica, own).plan();
