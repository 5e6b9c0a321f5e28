// Lists the files that a person has picked or dropped.

/** A file, or without one an empty folder, with its path among all that were picked or dropped. */
export interface Incoming {
  readonly path: string;
  readonly file?: File;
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
