// Brings files into the workspace. They gather in /tmp and move in at the end, so an import that is cut off leaves nothing.
import type { Sandbox } from 'tabshell';
import { messageOf } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import type { Incoming } from './incoming.ts';
import { type Restored, restoreFromIndex } from './repositories.ts';

const STAGING_PREFIX = '.import-';
/** Files go to the sandbox in batches of at most this many, or about this size. */
const BATCH = { files: 200, bytes: 8 * 2 ** 20 };

/** A browser numbers a second download as `name.tar (1).gz`. */
const ARCHIVE = /(?<=.)\.(zip|tgz|tar|tar( ?\(\d+\))?\.gz)$/i;

/** Status 1 is a warning: that a path which led outside was made to stay inside. */
const UNZIP = 'unzip -qo ../archive || [ $? = 1 ]';
const UNTAR = 'tar -xf ../archive';
/** Windows leaves folders that cannot be entered. macOS adds files of its own, and marks those named `._*`. */
const TIDY = `chmod -R u+rwX "$PWD" && rm -rf __MACOSX .DS_Store &&
  find . -type f -name '._*' -exec bash -c '[ "$(xxd -p -l 4 "$0")" = 00051607 ]' {} ';' -delete`;

/** What becomes one entry of the workspace: a file, a folder or an archive, and where it waits. */
interface StagedItem {
  readonly name: string;
  readonly staged: string;
}

/** Imports run one after the other, so that they share the progress bar and cannot pick the same name. */
let lastImport: Promise<unknown> = Promise.resolve();

/** Adds a name like `name` to `taken`, and gives it. */
function claimName(taken: Set<string>, name: string): string {
  let free = name;
  for (let copy = 2; taken.has(free); copy++) free = name.replace(/(?<=.)(?=\.[^.]*$)|$/, `-${copy}`);
  taken.add(free);
  return free;
}

/** A name that the workspace does not use yet, so that nothing is overwritten. */
export const freeName = async (sandbox: Sandbox, name: string): Promise<string> =>
  claimName(new Set(await sandbox.fs.readdir('.')), name);

const isArchive = ({ path, file }: Incoming): boolean => !!file && !path.includes('/') && ARCHIVE.test(path);
const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;
const firstOf = (faults: readonly string[]): string =>
  faults[0] + (faults.length > 1 ? `, and the same goes for ${faults.length - 1} more.` : '.');

async function bytesOf(file: File): Promise<Uint8Array> {
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch (error) {
    throw new Error(`${file.name} could not be read: ${messageOf(error)}`);
  }
}

async function unpack(sandbox: Sandbox, file: File, staging: string): Promise<StagedItem> {
  await sandbox.fs.mkdir(`${staging}/files`, { recursive: true });
  await sandbox.fs.writeFile(`${staging}/archive`, await bytesOf(file));
  const script = `${/\.zip$/i.test(file.name) ? UNZIP : UNTAR}; status=$?; rm ../archive; ${TIDY} && exit $status`;
  const { exitCode, output } = await sandbox.exec(script, { cwd: `${staging}/files`, timeoutMs: Infinity });
  if (exitCode !== 0) throw new Error(output.replaceAll('../archive', file.name).trim().slice(0, 400));
  // An archive of one folder becomes that folder.
  const entries = await sandbox.fs.readdir(`${staging}/files`, { withFileTypes: true });
  const only = entries.length === 1 && entries[0].isDirectory() ? entries[0].name : '';
  return { name: only || file.name.replace(ARCHIVE, ''), staged: `${staging}/files/${only}` };
}

/** Copies files and folders into `staging`. */
async function copyIn(
  { sandbox, importProgress }: Workspace,
  all: readonly Incoming[],
  staging: string,
): Promise<StagedItem[]> {
  const items = new Map<string | Incoming, StagedItem>();
  const files: { path: string; file: File }[] = [];
  const folders: string[] = [];
  for (const incoming of all) {
    const { path, file } = incoming;
    const [name] = path.split('/', 1);
    // Two files of one name may come from different folders.
    const key = file && path === name ? incoming : name;
    const item = items.get(key) ?? { name, staged: `${staging}/${items.size}` };
    items.set(key, item);
    if (file) files.push({ path: item.staged + path.slice(name.length), file });
    else folders.push(item.staged + path.slice(name.length));
  }
  await Promise.all(folders.map((path) => sandbox.fs.mkdir(path, { recursive: true })));
  for (let start = 0, end = 0; start < files.length; start = end) {
    importProgress.set({
      text: `Importing: ${start} of ${count(files.length, 'file')}`,
      fraction: start / files.length,
    });
    const last = Math.min(files.length, start + BATCH.files);
    for (let bytes = 0; end < last && bytes < BATCH.bytes; end++) bytes += files[end].file.size;
    const batch = files.slice(start, end).map(async ({ path, file }) => ({ path, content: await bytesOf(file) }));
    await sandbox.fs.writeFiles(await Promise.all(batch));
  }
  return [...items.values()];
}

/** Restores what the browser left out of folders, as far as git knows it, and gives what to tell the person. */
async function repairFolders(
  sandbox: Sandbox,
  all: readonly Incoming[],
  items: readonly StagedItem[],
): Promise<string> {
  const restored: Restored = { programs: 0, links: 0, folders: [], faults: [] };
  const files = all.filter(({ file }) => file);
  const roots = files.flatMap(({ path }) => /^(.+)\/\.git(\/HEAD)?$/.exec(path)?.[1] ?? []);
  for (const root of roots.sort()) {
    const [top] = root.split('/', 1);
    const staged = items.find(({ name }) => name === top)?.staged + root.slice(top.length);
    await restoreFromIndex({ sandbox, root: staged, name: root, restored });
  }
  // A drop lists folders, empty ones too. The picker lists only files.
  const lost = files.length < all.length ? 'executable bits and links' : 'executable bits, links and empty folders';
  const outcome =
    roots.length > 0
      ? `From git's index, ${count(restored.programs, 'executable bit')} and ${count(restored.links, 'link')} were restored; those that git does not track are not kept.`
      : 'Any that this folder had are not kept, and a folder that a link points to may be missing.';
  const folders =
    restored.folders.length > 0
      ? ` The browser did not pass on ${restored.folders.join(', ')}, now restored from the index without any unstaged changes.`
      : '';
  const faults = restored.faults.length > 0 ? ` Note that ${firstOf(restored.faults)}` : '';
  return `Browsers leave ${lost} out of a folder. ${outcome}${folders}${faults} A .tar.gz keeps everything.`;
}

/** Moves all items into the workspace with one command, under names that are free. */
async function moveIn(sandbox: Sandbox, items: readonly StagedItem[], ready: string): Promise<void> {
  const { fs } = sandbox;
  if (items.length === 0) return;
  await fs.mkdir(ready, { recursive: true });
  const taken = new Set(await fs.readdir('.'));
  await Promise.all(items.map(({ name, staged }) => fs.rename(staged, `${ready}/${claimName(taken, name)}`)));
  const options = { cwd: ready, env: { TARGET: sandbox.cwd }, timeoutMs: Infinity };
  const { exitCode, stderr } = await sandbox.exec('shopt -s dotglob; mv -n -t "$TARGET" -- *', options);
  if (exitCode !== 0) throw new Error(stderr.trim().slice(0, 400));
  // A command may have taken one of the names meanwhile.
  const left = (await fs.readdir(ready)).map((name) => ({ name, staged: `${ready}/${name}` }));
  await moveIn(sandbox, left, `${ready}-again`);
}

async function runImport(workspace: Workspace, listing: Promise<readonly Incoming[]>): Promise<void> {
  const { sandbox, importProgress } = workspace;
  const staging = `/tmp/${STAGING_PREFIX}${Date.now()}`;
  const faults: string[] = [];
  try {
    importProgress.set({ text: 'Importing…' });
    const all = await listing;
    const loose = all.filter((one) => !isArchive(one));
    const items = await copyIn(workspace, loose, `${staging}/loose`);
    const hasFolder = loose.some(({ path }) => path.includes('/'));
    const note = hasFolder && (await repairFolders(sandbox, loose, items));
    for (const [index, { path, file }] of all.filter(isArchive).entries()) {
      importProgress.set({ text: `Unpacking ${path}…` });
      await unpack(sandbox, file as File, `${staging}/${index}`).then(
        (item) => items.push(item),
        (error: unknown) => faults.push(`${path} could not be imported: ${messageOf(error)}`),
      );
    }
    await moveIn(sandbox, items, `${staging}/ready`);
    if (note) workspace.notify({ text: note });
  } catch (error) {
    throw new Error(`Nothing was imported. ${messageOf(error).replaceAll(`${staging}/`, '')}`);
  } finally {
    await sandbox.fs.rm(staging, { recursive: true, force: true }).finally(() => importProgress.set(undefined));
  }
  if (faults.length > 0) throw new Error(firstOf(faults));
}

/** Puts files and folders into the workspace, all or none, and unpacks archives. A broken archive does not stop the rest. */
export function importFiles(workspace: Workspace, listing: Promise<readonly Incoming[]>): void {
  const done = Promise.allSettled([lastImport]).then(() => runImport(workspace, listing));
  lastImport = done;
  workspace.attempt(done);
}

/** Removes what an import left when the page was closed in the middle of it, and says so. */
export async function clearCutImports(workspace: Workspace): Promise<void> {
  const { fs } = workspace.sandbox;
  const left = (await fs.readdir('/tmp').catch(() => [])).filter((name) => name.startsWith(STAGING_PREFIX));
  for (const name of left) await fs.rm(`/tmp/${name}`, { recursive: true });
  if (left.length > 0)
    workspace.notify({ text: 'The page was closed during an import. What it had not finished was left out.' });
}
