// Every tool writes files through this. It asks for approval, and never overwrites a version that the tool has not
// read.
import { resolvePath } from '../../fs/paths.ts';
import type { FileChange, FileStats, Sandbox } from '../../sandbox/index.ts';
import type { ApprovalOptions } from '../approval.ts';
import { type ExecuteOptions, type TextResult, withChanges } from '../tool.ts';

export interface Rewrite extends ApprovalOptions {
  readonly tool: string;
  readonly path: string;
  /** Gives the new content, and what to tell the model. It runs again if the file changes before that is written. */
  prepare(exists: boolean): Promise<{ content: Uint8Array; output: string }>;
}

const MAX_ATTEMPTS = 20;

/** The writes to one sandbox take turns, so that calls that run side by side lose no edit. */
const queues = new WeakMap<Sandbox, Promise<unknown>>();

function inTurn<Result>(sandbox: Sandbox, work: () => Promise<Result>): Promise<Result> {
  const result = (queues.get(sandbox) ?? Promise.resolve()).then(work);
  queues.set(
    sandbox,
    result.catch(() => {}),
  );
  return result;
}

const statIfExists = (sandbox: Sandbox, path: string): Promise<FileStats | undefined> =>
  sandbox.fs.stat(path).catch((error) => {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  });

/** A link is shown as the file that it leads to, since that is what changes. */
async function describeChange(
  sandbox: Sandbox,
  path: string,
  content: Uint8Array,
  exists: boolean,
): Promise<FileChange> {
  const [{ patchBetween }, real, old] = await Promise.all([
    import('../../sandbox/host/patches.ts'),
    exists ? sandbox.fs.realpath(path) : resolvePath(sandbox.cwd, path),
    exists ? sandbox.fs.readFile(path) : undefined,
  ]);
  return { path: real, kind: exists ? 'modified' : 'added', type: 'file', patch: patchBetween(real, old, content) };
}

async function write(
  sandbox: Sandbox,
  { tool, path, prepare, approve }: Rewrite,
  { abortSignal: signal, author }: ExecuteOptions & { author: string },
): Promise<TextResult> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const read = await statIfExists(sandbox, path);
    const { content, output } = await prepare(read !== undefined);
    if (approve && !signal?.aborted) {
      const changes = [await describeChange(sandbox, path, content, read !== undefined)];
      if (!(await approve({ tool, command: `${tool} ${path}`, cwd: sandbox.cwd, reasons: [], changes, signal })))
        throw new Error(`The user did not approve this change, so ${path} is as it was.`);
    }
    if (signal?.aborted) throw new Error(`The call was stopped, so ${path} is as it was.`);
    const now = await statIfExists(sandbox, path);
    if (now?.ino !== read?.ino || now?.ctimeMs !== read?.ctimeMs) continue;
    await sandbox.fs.by(author).writeFiles([{ path, content }]);
    return { output };
  }
  throw new Error(`${path} was not written, because something else keeps changing it.`);
}

/** Approval is asked for inside the queue, so that each patch is made against the file as the call before left it. */
export const rewriteFile = (sandbox: Sandbox, rewrite: Rewrite, options: ExecuteOptions): Promise<TextResult> =>
  inTurn(sandbox, () => withChanges(sandbox, options, (authored) => write(sandbox, rewrite, authored)));
