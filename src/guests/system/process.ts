import type { KernelClient } from '../../kernel/syscalls/client.ts';
import type { ChildLaunch } from '../../kernel/syscalls/process-calls.ts';
import type { RunStart } from '../../kernel/syscalls/protocol.ts';
import { GuestConnection } from './connection.ts';
import { GuestDescriptors } from './descriptors.ts';
import { FileCache } from './file-cache.ts';
import { GuestPaths } from './paths.ts';
import type { Steps } from './steps.ts';
import type { FileView } from './view.ts';

/** A guest's process as the guest sees it. jq, sqlite3, Python, node and WASI programs are all adapters over this. */
export class GuestProcess<Request = unknown> {
  /** What the guest's own command has passed. */
  readonly request: Request;
  readonly env: ReadonlyMap<string, string>;
  readonly pid: number;
  readonly ignoredSignals: readonly number[];
  readonly kernel: GuestConnection;
  readonly cache: FileCache;
  readonly paths: GuestPaths;
  readonly fds: GuestDescriptors;

  /** With a view, calls that are made in the middle of the program's code are served there. */
  constructor(client: KernelClient, start: RunStart<Request>, view: FileView | undefined) {
    this.request = start.request;
    this.env = start.env;
    this.pid = start.pid;
    this.ignoredSignals = start.ignoredSignals;
    this.kernel = new GuestConnection(client, view);
    this.cache = new FileCache(this.kernel);
    this.paths = new GuestPaths(this.kernel, this.cache, start.umask);
    this.fds = new GuestDescriptors(this.kernel, this.cache, this.paths, start.descriptors);
    if (view) view.onUpdate = () => this.cache.dropAll();
    this.kernel.onFilesChanged = () => {
      if (view) view.isStale = true;
      else this.cache.dropAll();
    };
  }

  isTerminal(fd: number): boolean {
    return this.fds.find(fd)?.isTerminal ?? false;
  }

  /** Gives the child's process id. */
  spawn(launch: ChildLaunch): Steps<number> {
    this.fds.share(launch.descriptors.map(([, fd]) => fd));
    return this.kernel.call('spawn', launch);
  }

  /** Sleeps. A signal that the program catches ends the sleep early, with EINTR. */
  *sleep(ms: number): Steps {
    yield* this.kernel.call('poll', [], ms);
  }

  /** Brings the view up to date, if there is one. Call this only where the program can cope with files that change. */
  async refreshView(): Promise<void> {
    const { kernel } = this;
    if (!kernel.view) return;
    if (!kernel.isCurrent) await kernel.later(kernel.call('catchUp'));
    if (!kernel.view.isStale) return;
    kernel.flush();
    await kernel.view.update();
  }

  exit(status: number): void {
    this.fds.giveBackInput();
    this.kernel.post('exit', status);
  }
}
