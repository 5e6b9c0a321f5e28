// The form in which Python's library and pip are shipped: one line of JSON that lists the files, and then each file,
// deflated. config/python/archives.ts writes it. Unlike a zip file, it gives one member without a search.
import { decode } from '../../text/codec.ts';

export type ArchiveIndex = readonly (readonly [path: string, deflatedSize: number])[];

/** Gives each file's deflated bytes, by its path below /usr/lib. */
export function readArchive(archive: Uint8Array): (readonly [path: string, deflated: Uint8Array])[] {
  let end = archive.indexOf(10) + 1;
  const index: ArchiveIndex = JSON.parse(decode(archive.subarray(0, end)));
  return index.map(([path, size]) => {
    end += size;
    return [path, archive.subarray(end - size, end)];
  });
}
