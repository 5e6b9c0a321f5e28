import type { NewFile } from '../engine/file-operations.ts';
import type { SandboxFiles } from '../files.ts';
import type { CommandFinished, ProgramStarter, RunCommandParams, VercelCommand } from './command.ts';
import type { FileLocation } from './files.ts';

type CallOptions = Pick<RunCommandParams, 'signal' | 'timeoutMs'>;

/**
 * The methods of `@vercel/sandbox`, so that a tool written for it runs here unchanged. They use only the sandbox's
 * public API, and load their code on first use.
 */
export abstract class VercelMethods implements ProgramStarter {
  abstract readonly fs: SandboxFiles;
  abstract readonly cwd: string;
  abstract readonly limits: ProgramStarter['limits'];
  abstract spawn(...args: Parameters<ProgramStarter['spawn']>): ReturnType<ProgramStarter['spawn']>;
  abstract dispose(): Promise<void>;
  /** Libraries such as `bash-tool` look for this field to recognize a sandbox of Vercel's. */
  readonly sandboxId = `tabshell-${Math.random().toString(36).slice(2)}`;

  runCommand(command: string, args?: readonly string[], options?: CallOptions): Promise<CommandFinished>;
  runCommand(params: RunCommandParams & { detached: true }): Promise<VercelCommand>;
  runCommand(params: RunCommandParams): Promise<CommandFinished>;
  async runCommand(
    first: string | RunCommandParams,
    args?: readonly string[],
    options?: CallOptions,
  ): Promise<VercelCommand> {
    const params = typeof first === 'object' && first !== null ? first : { cmd: first, args, ...options };
    return (await import('./command.ts')).runCommand(this, params);
  }

  writeFiles(files: readonly NewFile[]): Promise<void> {
    return this.fs.writeFiles(files);
  }

  mkDir(path: string): Promise<void> {
    return this.fs.mkdir(path, { recursive: true });
  }

  /** Gives a `Buffer` under Node, and `null` for a missing file. */
  async readFileToBuffer(file: FileLocation): Promise<Uint8Array | null> {
    return (await import('./files.ts')).readFileToBuffer(this, file);
  }

  /** Gives a Node stream under Node and a web stream elsewhere, and `null` for a missing file. */
  async readFile(file: FileLocation): Promise<AsyncIterable<Uint8Array> | null> {
    return (await import('./files.ts')).readFileToStream(this, file);
  }

  stop(): Promise<void> {
    return this.dispose();
  }
}
