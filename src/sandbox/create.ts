import { WORKSPACE } from '../fs/locations.ts';
import { resolvePath } from '../fs/paths.ts';
import type { NetworkOptions } from '../kernel/host.ts';
import type { CustomCommand } from './custom-commands.ts';
import type { NewFile } from './engine/file-operations.ts';
import { check, checkKeys, checkNetwork, checkPlace, isData, isObject } from './host/arguments.ts';
import { provideGuests } from './host/guests.ts';
import { SANDBOX_LIMITS, SandboxHost, type SandboxLimits } from './host/sandbox-host.ts';
import type { MountOptions } from './mounts/host.ts';
import { mountService } from './mounts/protocol.ts';
import { COMMAND_SERVICE, type EnvVariables } from './protocol.ts';
import { Sandbox } from './sandbox.ts';
import { SandboxStorage } from './stores/storage.ts';

type Data = string | Uint8Array;

/** A file's content, its content and mode, or a symbolic link. */
export type FirstFile = Data | { readonly content: Data; readonly mode?: number } | { readonly symlink: string };

export interface SandboxOptions {
  /** First files, by path relative to /workspace. */
  readonly files?: Readonly<Record<string, FirstFile>>;
  /** Folders from outside, by the absolute path at which each shows. */
  readonly mounts?: Readonly<Record<string, MountOptions>>;
  readonly env?: EnvVariables;
  /** Where calls start; made if it is missing. */
  readonly cwd?: string;
  readonly limits?: Partial<SandboxLimits>;
  /** Functions of the host that run as commands. */
  readonly commands?: Readonly<Record<string, CustomCommand>>;
  /** Without it, commands reach only the sandbox's own servers. */
  readonly network?: NetworkOptions;
  /** Keeps the files in IndexedDB under this name. `files` and `snapshot` then apply only the first time. */
  readonly persist?: string;
  /** Bytes from `sandbox.snapshot()` to start from. */
  readonly snapshot?: Uint8Array;
  /** `false` runs the engine in the calling thread, where no watchdog can replace it. */
  readonly worker?: boolean;
}

function checkOptions(options: SandboxOptions): void {
  checkKeys(options, 'options', [
    'files',
    'mounts',
    'env',
    'cwd',
    'limits',
    'commands',
    'network',
    'persist',
    'snapshot',
    'worker',
  ]);
  checkPlace(options);
  const { files = {}, limits = {}, commands = {}, network } = options;
  check(isObject(files), 'files', 'an object');
  check(isObject(options.mounts ?? {}), 'mounts', 'an object');
  checkKeys(limits, 'limits', Object.keys(SANDBOX_LIMITS));
  for (const [name, value] of Object.entries(limits))
    check(typeof value === 'number' && value > 0, `limits.${name}`, 'a number above 0');
  check(isObject(commands), 'commands', 'an object');
  for (const [name, run] of Object.entries(commands)) {
    check(
      typeof run === 'function' && /^[^/\s]+$/.test(name),
      `commands['${name}']`,
      'a function, under a name without slashes or spaces',
    );
  }
  check(
    options.persist === undefined || (typeof options.persist === 'string' && options.persist !== ''),
    'persist',
    'a name',
  );
  check(options.snapshot === undefined || options.snapshot instanceof Uint8Array, 'snapshot', 'a Uint8Array');
  checkNetwork(network);
}

function newFileOf([name, given]: [string, FirstFile]): NewFile {
  const path = resolvePath(WORKSPACE, name);
  const { content, mode, symlink } = (isData(given) ? { content: given } : { ...given }) as Partial<
    Record<string, unknown>
  >;
  if (typeof symlink === 'string') return { path, symlink };
  check(
    isData(content) && (mode === undefined || Number.isInteger(mode)),
    `files['${name}']`,
    'a string or Uint8Array, { content, mode } or { symlink }',
  );
  return { path, content, mode: mode as number | undefined };
}

function createHost(options: SandboxOptions, cwd: string): SandboxHost {
  const { env = {}, limits = {}, commands = {}, network, worker = true } = options;
  const host = new SandboxHost({ limits, network, env, cwd, commands: Object.keys(commands) }, worker);
  host.services.provide(COMMAND_SERVICE, async (port, fail) =>
    (await import('./custom-commands.ts')).commandService(host, commands)(port, fail),
  );
  provideGuests(host);
  return host;
}

function assemble(host: SandboxHost, options: SandboxOptions, cwd: string, storage: SandboxStorage): Sandbox {
  return new Sandbox(host, cwd, storage, async () => {
    const forked = createHost({ ...options, network: host.network }, cwd);
    for (const path of host.mounts.active.keys()) forked.services.share(mountService(path), host.services);
    await forked.startAsForkOf(host);
    const fork = assemble(forked, options, cwd, new SandboxStorage());
    fork.programs = await fork.fs.readdir('/usr/bin');
    return fork;
  });
}

export async function createSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  checkOptions(options);
  // `lasting` is kept for forks. It leaves out the first files and the snapshot, so that their memory can be freed.
  const { files = {}, snapshot: bytes, ...lasting } = options;
  const first = Object.entries(files).map(newFileOf);
  const cwd = resolvePath(WORKSPACE, options.cwd ?? '.');
  const host = createHost(lasting, cwd);
  const snapshot = bytes && (await import('./stores/snapshot.ts')).readSnapshot(bytes);
  const storage = options.persist
    ? await (await import('./stores/indexed-db.ts')).openStore(host, options.persist)
    : new SandboxStorage();
  const isNew = host.replica.records.size === 0;
  if (snapshot && isNew) {
    host.takeChanges(snapshot);
    if (snapshot.claims.length > 0) host.mounts.load(snapshot.claims);
  }
  if (host.replica.records.size > 0) {
    const removed = (await import('./stores/package-stubs.ts')).findPackageStubs(host.replica.records);
    if (removed.length > 0) host.takeChanges({ changed: [], removed });
  }
  const sandbox = assemble(host, lasting, cwd, storage);
  try {
    for (const [path, mount] of Object.entries(options.mounts ?? {}).sort(([a], [b]) => a.length - b.length))
      await sandbox.mount(path, mount);
    [sandbox.programs] = await Promise.all([sandbox.fs.readdir('/usr/bin'), sandbox.fs.writeFiles(isNew ? first : [])]);
    if (cwd !== WORKSPACE) await sandbox.fs.mkdir(cwd, { recursive: true });
    return sandbox;
  } catch (error) {
    await sandbox.dispose();
    throw error;
  }
}
