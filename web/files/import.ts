import type { Sandbox } from 'tabshell';
import { messageOf } from '../common/state.ts';

/** A file, or without one an empty folder, with its path among all that were picked or dropped. */
export interface Incoming {
  readonly path: string;
  readonly file?: File;
}

/** A browser numbers a second download as `name.tar (1).gz`. */
const ARCHIVE = /(?<=.)\.(zip|tgz|tar|tar( ?\(\d+\))?\.gz)$/i;

/** Status 1 is a warning: that a path which led outside was made to stay inside. */
const UNZIP = 'unzip -qo ../archive || [ $? = 1 ]';
const UNTAR = 'tar -xf ../archive';
/** Windows leaves folders that cannot be entered. macOS adds files of its own, and marks those named `._*`. */
const TIDY = `chmod -R u+rwX "$PWD" && rm -rf __MACOSX .DS_Store &&
  find . -type f -name '._*' -exec bash -c '[ "$(xxd -p -l 4 "$0")" = 00051607 ]' {} ';' -delete`;

/** A name that the workspace does not use yet, so that nothing is overwritten. */
export async function freeName(sandbox: Sandbox, name: string): Promise<string> {
  const taken = new Set(await sandbox.fs.readdir('.'));
  let free = name;
  for (let copy = 2; taken.has(free); copy++) free = name.replace(/(?<=.)(?=\.[^.]*$)|$/, `-${copy}`);
  return free;
}

const bytesOf = async (file: File): Promise<Uint8Array> => new Uint8Array(await file.arrayBuffer());

async function unpack(sandbox: Sandbox, file: File): Promise<void> {
  const staging = `/tmp/import-${Date.now()}`;
  try {
    await sandbox.fs.mkdir(`${staging}/files`, { recursive: true });
    await sandbox.fs.writeFile(`${staging}/archive`, await bytesOf(file));
    const script = `${/\.zip$/i.test(file.name) ? UNZIP : UNTAR}; status=$?; ${TIDY} && exit $status`;
    const { exitCode, output } = await sandbox.exec(script, { cwd: `${staging}/files`, timeoutMs: Infinity });
    if (exitCode !== 0) throw new Error(output.replaceAll('../archive', file.name).trim().slice(0, 400));
    // An archive of one folder becomes that folder.
    const entries = await sandbox.fs.readdir(`${staging}/files`, { withFileTypes: true });
    const only = entries.length === 1 && entries[0].isDirectory() ? entries[0].name : '';
    await sandbox.fs.rename(
      `${staging}/files/${only}`,
      await freeName(sandbox, only || file.name.replace(ARCHIVE, '')),
    );
  } finally {
    await sandbox.fs.rm(staging, { recursive: true, force: true });
  }
}

/** Puts files into the workspace, and unpacks archives that come by themselves. One that fails does not stop the rest. */
export async function importFiles(sandbox: Sandbox, incoming: readonly Incoming[]): Promise<void> {
  const renamed = new Map<string, string>();
  const faults: string[] = [];
  for (const { path, file } of incoming) {
    const [top, ...below] = path.split('/');
    try {
      if (file && below.length === 0 && ARCHIVE.test(top)) {
        await unpack(sandbox, file);
        continue;
      }
      if (!renamed.has(top) || below.length === 0) renamed.set(top, await freeName(sandbox, top));
      const target = [renamed.get(top), ...below].join('/');
      await (file
        ? sandbox.fs.writeFiles([{ path: target, content: await bytesOf(file) }])
        : sandbox.fs.mkdir(target, { recursive: true }));
    } catch (error) {
      faults.push(`${path} could not be imported: ${messageOf(error)}`);
    }
  }
  if (faults.length > 0)
    throw new Error(faults[0] + (faults.length > 1 ? ` The same goes for ${faults.length - 1} more.` : ''));
}

export const fromInput = (files: FileList | null): Incoming[] =>
  Array.from(files ?? [], (file) => ({ path: file.webkitRelativePath || file.name, file }));

async function fromEntry(entry: FileSystemEntry): Promise<Incoming[]> {
  const path = entry.fullPath.slice(1);
  if (entry.isFile)
    return [
      { path, file: await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)) },
    ];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Incoming[][] = [[{ path }]];
  for (;;) {
    // It gives a folder's entries a hundred at a time.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(fromEntry))));
  }
}

/** Must be called during the drop event, after which the browser takes the items away. */
export async function fromDrop({ items, files }: DataTransfer): Promise<Incoming[]> {
  const entries = Array.from(items, (item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  return entries.length > 0 ? (await Promise.all(entries.map(fromEntry))).flat() : fromInput(files);
}
