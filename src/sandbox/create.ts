import { WORKSPACE } from '../fs/locations.ts';
import { resolvePath } from '../fs/paths.ts';
import type { NetworkOptions } from '../kernel/host.ts';
import type { CustomCommand } from './custom-commands.ts';
import { check, checkKeys, checkNetwork, checkPlace, isData, isObject } from './host/arguments.ts';
import { Core, SANDBOX_LIMITS, type SandboxLimits } from './host/core.ts';
import { provideGuests } from './host/guests.ts';
import { COMMAND_SERVICE, type Variables } from './protocol.ts';
import { Sandbox } from './sandbox.ts';
import { SandboxStorage } from './stores/storage.ts';

export interface SandboxOptions {
  /** First files, by path relative to /workspace. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  readonly env?: Variables;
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
  for (const [path, data] of Object.entries(files)) check(isData(data), `files['${path}']`, 'a string or Uint8Array');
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

export async function createSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  checkOptions(options);
  const { files = {}, env = {}, limits = {}, commands = {}, network, worker = true } = options;
  const cwd = resolvePath(WORKSPACE, options.cwd ?? '.');
  const core = new Core({ limits, network, env, cwd, commands: Object.keys(commands) }, worker);
  core.services.provide(COMMAND_SERVICE, async (port, fail) =>
    (await import('./custom-commands.ts')).commandService(core, commands)(port, fail),
  );
  provideGuests(core);
  const snapshot = options.snapshot && (await import('./stores/snapshot.ts')).readSnapshot(options.snapshot);
  const storage = options.persist
    ? await (await import('./stores/indexed-db.ts')).openStore(core, options.persist)
    : new SandboxStorage();
  const isNew = core.replica.records.size === 0;
  if (snapshot && isNew) core.takeChanges(snapshot);
  const sandbox = new Sandbox(core, cwd, storage);
  try {
    const first = Object.entries(isNew ? files : {}).map(([path, content]) => ({
      path: resolvePath(WORKSPACE, path),
      content,
    }));
    const [installed] = await Promise.all([sandbox.fs.readdir('/usr/bin'), sandbox.fs.writeFiles(first)]);
    sandbox.programs = installed;
    if (cwd !== WORKSPACE) await sandbox.fs.mkdir(cwd, { recursive: true });
    return sandbox;
  } catch (error) {
    await sandbox.dispose();
    throw error;
  }
}
