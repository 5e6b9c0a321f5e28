// The host's methods for mounts. They load on first use.
import type { MountAccess } from '../../fs/mount.ts';
import { resolvePath } from '../../fs/paths.ts';
import { check, checkKeys, isObject } from '../host/arguments.ts';
import type { FileChange } from '../host/file-changes.ts';
import { patchBetween, TOO_LARGE } from '../host/patches.ts';
import type { SandboxHost } from '../host/sandbox-host.ts';
import { offerSource } from './offer.ts';
import { type ConflictChoice, type CustomSource, type MountRequest, mountService } from './protocol.ts';

export interface MountOptions {
  /** A folder's path under Node, a directory handle in a browser, or storage of your own. */
  readonly source: string | FileSystemDirectoryHandle | CustomSource;
  readonly readOnly?: boolean;
}

export interface WriteBackOptions {
  /**
   * For a path that was changed outside too. `leave`, the default, keeps each version where it is. `overwrite` writes the
   * sandbox's. `setAside` renames the sandbox's to `NAME.sandbox`, so that the outside version shows.
   */
  readonly onConflict?: ConflictChoice;
}

export interface WriteBackResult {
  readonly written: readonly string[];
  readonly conflicts: readonly string[];
}

function describeSource(source: MountOptions['source']): MountRequest['source'] {
  if (typeof source === 'string') {
    check(
      globalThis.process?.getBuiltinModule !== undefined,
      'source',
      'a directory handle or a source of your own: a path needs Node',
    );
    return { kind: 'disk', path: process.getBuiltinModule('node:path').resolve(source) };
  }
  check(isObject(source), 'source', 'a path, a directory handle, or an object with list and read');
  if ('kind' in source && source.kind === 'directory') return { kind: 'handle', handle: source };
  const { list, read, write, remove } = source as CustomSource;
  check(
    typeof list === 'function' && typeof read === 'function',
    'source',
    'a path, a directory handle, or an object with list and read',
  );
  return { kind: 'custom', canWrite: typeof write === 'function' && typeof remove === 'function' };
}

function mountPath(path: string): string {
  check(typeof path === 'string' && path.startsWith('/'), "a mount's path", 'absolute');
  return resolvePath('/', path);
}

const failing =
  (action: string, path: string) =>
  (error: Error): never => {
    throw new Error(`Cannot ${action} ${path}: ${error.message}`);
  };

/** A source may take any time to answer, so the requests of this file go without the watchdog of `ask`. */
export async function mount(
  host: SandboxHost,
  place: string,
  options: MountOptions,
  access?: MountAccess,
): Promise<void> {
  const path = mountPath(place);
  checkKeys(options, 'options', ['source', 'readOnly']);
  check(path !== '/', "a mount's path", 'a folder below /');
  check(!host.mounts.active.has(path), path, 'free: something is mounted there already');
  const request: MountRequest = {
    path,
    source: describeSource(options.source),
    access: access ?? (options.readOnly ? 'read' : 'write'),
    claims: host.mounts.claimsAt(path),
  };
  if (request.source.kind === 'custom')
    host.services.provide(mountService(path), offerSource(options.source as CustomSource));
  await host.link.request('mount', request).catch(failing('mount', path));
  host.mounts.add(request);
  host.emit('mount', { path, mounted: true });
}

export async function unmount(host: SandboxHost, place: string, options: { discard?: boolean }): Promise<void> {
  const path = mountPath(place);
  checkKeys(options, 'options', ['discard']);
  await host.link.request('unmount', path, options.discard === true).catch(failing('unmount', path));
  host.emit('mount', { path, mounted: false });
  await host.saved;
}

export async function pendingChanges(host: SandboxHost, place: string, patches: boolean): Promise<FileChange[]> {
  const path = mountPath(place);
  const changes = await host.link.request('pendingChanges', path, patches).catch(failing('compare', path));
  return changes.map(({ contents, modes: [before, after], ...change }) => {
    if (!patches || change.type !== 'file') return change;
    const modeChange = `The mode changed from ${before?.toString(8)} to ${after?.toString(8)}.\n`;
    return { ...change, patch: contents ? patchBetween(change.path, ...contents) || modeChange : TOO_LARGE };
  });
}

/** If some paths cannot be written, the others still are, and the error has the result's fields. */
export async function writeBack(host: SandboxHost, place: string, options: WriteBackOptions): Promise<WriteBackResult> {
  const path = mountPath(place);
  checkKeys(options, 'options', ['onConflict']);
  const { onConflict = 'leave' } = options;
  check(['leave', 'overwrite', 'setAside'].includes(onConflict), 'onConflict', "'leave', 'overwrite' or 'setAside'");
  const { failures, ...result } = await host.link
    .request('writeBack', path, onConflict)
    .catch(failing('write back', path));
  await host.saved;
  if (failures.length === 0) return result;
  const more = failures.length > 1 ? ` (and ${failures.length - 1} more)` : '';
  const failed = failures.map(([one]) => one);
  throw Object.assign(new Error(`Cannot write ${failures[0].join(': ')}${more}`), result, { failed });
}
