// Reading files as `@vercel/sandbox` does.
import { resolvePath } from '../../fs/paths.ts';
import type { SandboxFiles } from '../files.ts';

export interface FileLocation {
  readonly path: string;
  readonly cwd?: string;
}

interface FileHolder {
  readonly fs: SandboxFiles;
  readonly cwd: string;
}

export async function readFileToBuffer(
  sandbox: FileHolder,
  { path, cwd = '.' }: FileLocation,
): Promise<Uint8Array | null> {
  try {
    const bytes = await sandbox.fs.readFile(resolvePath(resolvePath(sandbox.cwd, cwd), path));
    return globalThis.Buffer?.from(bytes) ?? bytes;
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === 'ENOENT') return null;
    throw error;
  }
}

export async function readFileToStream(
  sandbox: FileHolder,
  file: FileLocation,
): Promise<AsyncIterable<Uint8Array> | null> {
  const bytes = await readFileToBuffer(sandbox, file);
  if (!bytes) return null;
  const nodeStreams = globalThis.process?.getBuiltinModule?.('node:stream');
  return nodeStreams?.Readable.from([bytes]) ?? new Blob([new Uint8Array(bytes)]).stream();
}
