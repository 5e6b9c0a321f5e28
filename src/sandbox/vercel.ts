import { resolvePath } from '../fs/paths.ts';
import type { NewFile } from './engine/file-operations.ts';
import type { SandboxFiles } from './files.ts';
import type { Core } from './host/core.ts';
import { Command, type CommandFinished, type RunCommandParams } from './vercel-command.ts';

type CallOptions = Pick<RunCommandParams, 'signal' | 'timeoutMs'>;

/** The methods of `@vercel/sandbox`, so that a tool written for that runs here unchanged. */
export abstract class VercelMethods {
  abstract readonly fs: SandboxFiles;
  abstract readonly cwd: string;
  /** @internal */
  abstract readonly core: Core;
  abstract dispose(): Promise<void>;
  /** Libraries such as `bash-tool` tell by this that these methods are there. */
  readonly sandboxId = `tabshell-${Math.random().toString(36).slice(2)}`;

  runCommand(command: string, args?: readonly string[], options?: CallOptions): Promise<CommandFinished>;
  runCommand(params: RunCommandParams & { detached: true }): Promise<Command>;
  runCommand(params: RunCommandParams): Promise<CommandFinished>;
  async runCommand(
    first: string | RunCommandParams,
    args?: readonly string[],
    options?: CallOptions,
  ): Promise<Command> {
    const params = typeof first === 'object' && first !== null ? first : { cmd: first, args, ...options };
    const command = new Command(this.core, resolvePath(this.cwd, String(params.cwd ?? '.')), params);
    params.onStart?.(command);
    return params.detached ? command : command.wait();
  }

  writeFiles(files: readonly NewFile[]): Promise<void> {
    return this.fs.writeFiles(files);
  }

  mkDir(path: string): Promise<void> {
    return this.fs.mkdir(path, { recursive: true });
  }

  /** A `Buffer` where there is such a thing; `null` for a missing file. */
  async readFileToBuffer({ path, cwd = '.' }: { path: string; cwd?: string }): Promise<Uint8Array | null> {
    try {
      const bytes = await this.fs.readFile(resolvePath(resolvePath(this.cwd, cwd), path));
      return globalThis.Buffer?.from(bytes) ?? bytes;
    } catch (error) {
      if (error instanceof Error && 'code' in error && error.code === 'ENOENT') return null;
      throw error;
    }
  }

  /** A Node stream under Node, and a web stream elsewhere; `null` for a missing file. */
  async readFile(file: { path: string; cwd?: string }): Promise<AsyncIterable<Uint8Array> | null> {
    const bytes = await this.readFileToBuffer(file);
    const streams = globalThis.process?.getBuiltinModule?.('node:stream');
    return bytes && (streams?.Readable.from([bytes]) ?? new Blob([new Uint8Array(bytes)]).stream());
  }

  stop(): Promise<void> {
    return this.dispose();
  }
}
