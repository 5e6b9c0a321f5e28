// The form in which Python's library and pip are shipped: one line of JSON that lists the files, and then each file,
// deflated. config/python/archives.ts writes it. Unlike a zip file, it gives one member without a search.
import { decode } from '../../text/codec.ts';

export type ArchiveIndex = readonly (readonly [path: string, size: number, deflatedSize: number])[];

export interface PackedLibraryFile {
  /** Below /usr/lib. */
  readonly path: string;
  readonly size: number;
  readonly deflated: Uint8Array;
}

export function readArchive(archive: Uint8Array): PackedLibraryFile[] {
  let end = archive.indexOf(10) + 1;
  const index: ArchiveIndex = JSON.parse(decode(archive.subarray(0, end)));
  return index.map(([path, size, deflatedSize]) => {
    end += deflatedSize;
    return { path, size, deflated: archive.subarray(end - deflatedSize, end) };
  });
}
