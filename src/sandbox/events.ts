import type { GuestProgress } from '../guests/protocol.ts';
import type { RequestReport } from '../kernel/net/report.ts';
import type { ExecResult } from './host/exec-options.ts';
import type { FileChange } from './host/file-changes.ts';
import type { SandboxStorage } from './stores/storage.ts';

/** What `sandbox.on` reports, by the name of the event. */
export interface SandboxEvents {
  /** Files changed: after each call, and five times a second while something writes. */
  change: readonly FileChange[];
  /** A server in the sandbox has started or stopped listening on a port. */
  listen: { readonly port: number; readonly open: boolean };
  /** The local `node` or `npm` has failed for lack of something that WebContainer may have. */
  unsupported: { readonly program: string };
  /** A call has ended: a script, a program or a line at a terminal. */
  call: Pick<ExecResult, 'exitCode' | 'timedOut' | 'durationMs' | 'refusals'> & {
    /** The script, or the program with its arguments. */
    readonly command: string | readonly string[];
    readonly author: string | undefined;
  };
  /** A request has got its status, has failed, or was refused by `network`. A refused socket has a `tcp:` URL. */
  request: RequestReport;
  /** A folder has been mounted or unmounted. */
  mount: { readonly path: string; readonly mounted: boolean };
  /** The worker was replaced. Files and each shell's directory and exported variables are kept. */
  restart: { readonly cause: string };
  /** Saving has stopped. The sandbox carries on in memory. */
  storage: { readonly problem: string };
  /** One of these fields of `storage` has changed. */
  save: Pick<SandboxStorage, 'saving' | 'problem' | 'unsaved'>;
  /**
   * The tab that was saving has gone, and what it saved has been taken in. `setAside` has the new paths of this tab's
   * versions of files that both changed, and `keys` the values of `storage` that came from the other tab.
   */
  takeover: { readonly setAside: readonly string[]; readonly keys: readonly string[] };
  /** A worker for jq, sqlite3, node or python3 is starting. */
  runtime: GuestProgress;
}
