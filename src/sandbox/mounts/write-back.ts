// Writes the sandbox's changes into a mount's source, one path at a time, each after a fresh look at what is there.
import type { Inode } from '../../fs/inode.ts';
import type { FileTree } from '../../fs/tree.ts';
import type { MountedFolder } from './mounted-folder.ts';
import { type Difference, findDifferences } from './pending.ts';
import type { ConflictChoice, WriteBackReport } from './protocol.ts';
import { causeOf, Obstructed, type SourceEntry, type SourceWriter } from './source.ts';

/**
 * Whether a file can refer to git objects, as a ref or the index does. Such files are written after the objects, in
 * case the write-back is cut off.
 */
const namesGitObjects = ({ path, inode }: Difference): boolean =>
  inode?.type === 'file' && /(^|\/)\.git\/(?!objects\/)/.test(path);

/** Whether a removal must come first, because something else takes its path or that of a directory above it. */
function isInTheWay({ path }: Difference, written: ReadonlyMap<string, Inode | undefined>): boolean {
  for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
    const above = written.get(path.slice(0, end));
    if (above && above.type !== 'directory') return true;
  }
  return written.has(path);
}

class WriteBack {
  readonly report: WriteBackReport = { written: [], conflicts: [], failures: [] };
  readonly #mount: MountedFolder;
  readonly #writer: SourceWriter;
  readonly #tree: FileTree;
  readonly #choice: ConflictChoice;
  /** The inodes that could not be written. If one of them was moved, its old path must not be removed. */
  readonly #unwritten = new Set<number>();

  constructor(mount: MountedFolder, writer: SourceWriter, tree: FileTree, choice: ConflictChoice) {
    this.#mount = mount;
    this.#writer = writer;
    this.#tree = tree;
    this.#choice = choice;
  }

  async run(differences: readonly Difference[]): Promise<void> {
    const changes = differences.filter(({ inode }) => inode);
    const removals = differences.filter(({ inode }) => !inode);
    const written = new Map(changes.map(({ path, inode }) => [path, inode]));
    const inOrder = [
      ...removals.filter((removal) => isInTheWay(removal, written)),
      ...changes.filter((change) => !namesGitObjects(change)),
      ...changes.filter(namesGitObjects),
      ...removals.filter((removal) => !isInTheWay(removal, written)),
    ];
    for (const difference of inOrder) {
      const { path, inode } = difference;
      try {
        await (inode ? this.#write(difference, inode) : this.#remove(difference));
      } catch (error) {
        if (inode) this.#unwritten.add(inode.ino);
        if (error instanceof Obstructed) this.#settleConflict(difference);
        else this.report.failures.push([path, causeOf(error)]);
      }
    }
  }

  /** What the source has now. Throws `Obstructed` if that is not what the sandbox's change was made on. */
  async #check({ path, claim, inode }: Difference): Promise<SourceEntry | undefined> {
    const present = await this.#writer.stat(path);
    const mayOverwrite =
      this.#choice === 'overwrite' && (present?.type === 'directory') === ((inode ?? claim)?.type === 'directory');
    const isExpected =
      present?.stamp === claim?.stamp || (present?.type === 'directory' && inode?.type === 'directory');
    if (!isExpected && !mayOverwrite && (present || inode)) throw new Obstructed();
    return present;
  }

  async #write(difference: Difference, inode: Inode): Promise<void> {
    const { path } = difference;
    const writer = this.#writer;
    const present = await this.#check(difference);
    // A job may change the inode during the write, so the claim is made from this copy.
    const version = { ...inode };
    const { mode, mtimeMs } = inode;
    if (inode.type === 'symlink') {
      if (!writer.makeLink) throw new Error('this source cannot hold links');
      await writer.makeLink(path, inode.target);
    } else if (inode.type === 'file' && !inode.content.unread)
      await writer.writeFile(
        path,
        inode.content.share().map(({ bytes }) => bytes),
        { mode, mtimeMs },
      );
    else if (present) await writer.setMode?.(path, mode);
    else if (inode.type === 'directory') await writer.makeDirectory(path, mode | 0o700);
    else throw new Obstructed();
    const entry = await writer.stat(path);
    if (entry) this.#mount.claim(path, version as Inode, { ...entry, mode });
    else if (inode.type === 'directory') return;
    this.report.written.push(path);
  }

  async #remove(difference: Difference): Promise<void> {
    const { path, claim } = difference;
    if (claim && this.#unwritten.has(claim.ino)) throw new Obstructed();
    const present = await this.#check(difference);
    if (present && !(await this.#writer.remove(path, present.type))) {
      // What someone has put into the directory meanwhile must show, unless a removal below it is still pending.
      if (![...this.#mount.claims.keys()].some((other) => other.startsWith(`${path}/`))) this.#mount.release(path);
      throw new Obstructed();
    }
    this.#mount.release(path);
    this.report.written.push(path);
  }

  #settleConflict({ path, inode }: Difference): void {
    this.report.conflicts.push(path);
    if (this.#choice !== 'setAside') return;
    if (inode && inode.links.length > 0 && !(inode.type === 'file' && inode.content.unread)) this.#setAside(inode);
    this.#mount.release(path);
  }

  #setAside(inode: Inode): void {
    const { directory, name } = inode.links[0];
    let spare = `${name}.sandbox`;
    for (let copy = 2; directory.entries.has(spare); copy++) spare = `${name}.sandbox-${copy}`;
    this.#tree.link(directory, spare, inode);
    this.#tree.unlink(directory, name, inode);
  }
}

/** Paths in the report are below the mount. */
export async function writeBack(
  mount: MountedFolder,
  tree: FileTree,
  choice: ConflictChoice,
): Promise<WriteBackReport> {
  const { writer } = mount.source;
  if (!writer) throw new Error('its source has no `write` and `remove`');
  const writing = new WriteBack(mount, writer, tree, choice);
  await writing.run(await findDifferences(mount));
  return writing.report;
}
