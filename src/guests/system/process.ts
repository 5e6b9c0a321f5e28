import type { Line } from '../../kernel/syscalls/line.ts';
import type { ChildLaunch } from '../../kernel/syscalls/process-calls.ts';
import type { Start } from '../../kernel/syscalls/protocol.ts';
import { Connection } from './connection.ts';
import { Descriptors } from './descriptors.ts';
import { FileCache } from './file-cache.ts';
import { Paths } from './paths.ts';
import type { Steps } from './steps.ts';
import type { View } from './view.ts';

/** A guest's process as the guest sees it. jq, sqlite3, Python, node and WASI programs are all adapters over this. */
export class GuestProcess<Request = unknown> {
  /** What the guest's own command has passed. */
  readonly request: Request;
  readonly env: ReadonlyMap<string, string>;
  readonly pid: number;
  readonly ignoredSignals: readonly number[];
  readonly kernel: Connection;
  readonly cache: FileCache;
  readonly paths: Paths;
  readonly fds: Descriptors;

  /** With a view, calls that are made in the middle of the program's code are served there. */
  constructor(line: Line, start: Start<Request>, view: View | undefined) {
    this.request = start.request;
    this.env = start.env;
    this.pid = start.pid;
    this.ignoredSignals = start.ignoredSignals;
    this.kernel = new Connection(line, view);
    this.cache = new FileCache(this.kernel);
    this.paths = new Paths(this.kernel, this.cache, start.umask);
    this.fds = new Descriptors(this.kernel, this.cache, this.paths, start.descriptors);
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

  /** A signal that the program catches ends it early, with EINTR. */
  *sleep(ms: number): Steps {
    yield* this.kernel.call('poll', [], ms);
  }

  /** For a program that is between two pieces of work: brings its view up to date, if it has one. */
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
