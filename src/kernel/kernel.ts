import { applyChanges, type ChangeSet } from '../fs/change-set.ts';
import { Files } from '../fs/files.ts';
import { HOME, WORKSPACE } from '../fs/locations.ts';
import { FileTree } from '../fs/tree.ts';
import type { Call } from './call.ts';
import type { HostServices, NetworkRules } from './host.ts';
import { DEFAULT_LIMITS, type Limits } from './limits.ts';
import type { Socket } from './net/socket.ts';
import { type Environment, Process } from './process.ts';
import { ProcessList } from './process-list.ts';
import { DEFAULT_PATH, type Family, Programs } from './programs.ts';
import { Scheduler } from './scheduler.ts';
import { SIGKILL } from './signals.ts';
import { SystemFiles } from './system-files.ts';
import type { SharedResources } from './thread.ts';

export const DEFAULT_ENV: Environment = new Map([
  ['HOME', HOME],
  ['USER', 'user'],
  ['LANG', 'C.UTF-8'],
  ['TZ', 'UTC'],
  ['SHELL', '/bin/bash'],
  ['PATH', DEFAULT_PATH],
]);

const FIRST_PID = 100;

export interface KernelOptions {
  readonly families: readonly Family[];
  readonly host: HostServices;
  readonly limits?: Partial<Limits>;
  /** The URLs and methods that may be fetched. Without it, only the sandbox's own localhost can be reached. */
  readonly network?: NetworkRules;
  /** Saved files to start from, and the highest inode number that was ever saved. */
  readonly saved?: { readonly files: ChangeSet; readonly lastIno: number };
}

/** One sandbox's files, processes and programs. */
export class Kernel implements SharedResources {
  readonly limits: Limits;
  readonly host: HostServices;
  network: NetworkRules | undefined;
  readonly tree: FileTree;
  readonly scheduler = new Scheduler();
  readonly programs = new Programs();
  readonly processes = new ProcessList();
  /** The TCP ports that are bound. */
  readonly ports = new Map<number, Socket>();
  readonly startedAt = Date.now();
  usedMemory = 0;
  /** The author of the call whose process is running now. Changes to files are recorded under this name. */
  author: string | undefined;
  /** Called just before `author` changes, so that the changes made so far can be recorded under the old author. */
  beforeAuthorChange = (): void => {};
  readonly #systemFiles: SystemFiles;
  #nextPid = FIRST_PID;

  constructor({ families, host, limits, network, saved }: KernelOptions) {
    this.limits = { ...DEFAULT_LIMITS, ...limits };
    this.host = host;
    this.network = network;
    this.tree = new FileTree(this.limits);
    if (saved) {
      applyChanges(this.tree, saved.files);
      this.tree.reserveInosUpTo(saved.lastIno);
    }
    this.#systemFiles = new SystemFiles(this.tree);
    for (const family of families) this.install(family);
  }

  /** Puts commands into /usr/bin, in the place of any with the same names. */
  install(family: Family): void {
    this.programs.add(family);
    for (const name of family.names) this.#systemFiles.addProgram(name);
  }

  uninstall(name: string): void {
    this.programs.remove(name);
    this.#systemFiles.removeProgram(name);
  }

  actAs(author: string | undefined): void {
    if (author === this.author) return;
    this.beforeAuthorChange();
    this.author = author;
  }

  /** The files as the user sees them from /workspace, or from / where that is gone. */
  files(): Files {
    const fs = new Files(this.tree);
    const workspace = fs.find(WORKSPACE);
    if (workspace?.type === 'directory') fs.cwd = workspace;
    return fs;
  }

  /**
   * Makes a process that has no parent and no descriptors. Set its descriptors, and then call its `start` to run it.
   */
  createProcess(call: Call, argv: readonly string[], env = DEFAULT_ENV, fs = this.files()): Process {
    return new Process({ kernel: this, call, fs, env, argv });
  }

  /** Sends a signal to a process, or with a negative number to a group. Says whether there was anyone to get it. */
  signal(target: number, signal: number): boolean {
    const receivers = this.processes.values().filter(({ pid, pgid }) => target === (target < 0 ? -pgid : pid));
    for (const receiver of receivers) receiver.kill(signal);
    return receivers.length > 0;
  }

  register(proc: Process): number {
    this.processes.add(proc);
    proc.call.processes.add(proc);
    return this.#nextPid++;
  }

  unregister(proc: Process): void {
    this.processes.delete(proc);
    proc.call.processes.delete(proc);
    proc.call.filters.delete(proc);
  }

  dispose(): void {
    for (const proc of this.processes.values()) proc.kill(SIGKILL);
    this.scheduler.dispose();
  }
}
