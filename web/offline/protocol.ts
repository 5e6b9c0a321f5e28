// What the build, the service worker and the page know of each other.

/** The large runtimes, by the name of their guest, with the command that users know them by. */
export const RUNTIME_TITLES = { python: 'python3', pip: 'pip', sqlite: 'sqlite3', node: 'node' } as const;
export type RuntimeName = keyof typeof RUNTIME_TITLES;

/** The files of one build of the site. Paths are relative to the site. */
export interface Build {
  readonly id: string;
  /** The script that index.html loads. Its name changes with any change to the code. */
  readonly entry: string;
  /** Files whose names stay the same from build to build. */
  readonly pages: readonly string[];
  readonly assets: readonly string[];
  readonly runtimes: readonly { readonly name: RuntimeName; readonly bytes: number; readonly files: string[] }[];
}

/** Asks the service worker to save these runtimes. It answers with an `OfflineReport` on the port that comes along. */
export interface OfflineRequest {
  /** The URL of the script that the asking page runs. */
  readonly entry: string;
  readonly save: readonly string[];
}

export interface OfflineReport {
  readonly runtimes: readonly { readonly name: RuntimeName; readonly bytes: number; readonly isSaved: boolean }[];
  readonly problem?: string;
}
