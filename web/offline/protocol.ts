// What the build, the service worker and the page know of each other.

/** The large guests, each with the command that users know it by. */
export const GUEST_TITLES = { python: 'python3', pip: 'pip', sqlite: 'sqlite3', node: 'node' } as const;
export type LargeGuestName = keyof typeof GUEST_TITLES;

/** The files of one build of the site. Paths are relative to the site. */
export interface Build {
  readonly id: string;
  /** The script that index.html loads. Its name changes with any change to the code. */
  readonly entry: string;
  /** Files whose names stay the same from build to build. */
  readonly pages: readonly string[];
  readonly assets: readonly string[];
  readonly guests: readonly { readonly name: LargeGuestName; readonly bytes: number; readonly files: string[] }[];
}

/** Asks the service worker to save these guests. It answers with an `OfflineReport` on the port that comes along. */
export interface OfflineRequest {
  /** The URL of the script that the asking page runs. */
  readonly entry: string;
  readonly save: readonly string[];
}

export interface OfflineReport {
  /** The large guests. A page of an older build may read this field, so its name must stay. */
  readonly runtimes: readonly { readonly name: LargeGuestName; readonly bytes: number; readonly isSaved: boolean }[];
  readonly problem?: string;
}
