// The sandbox in the forms that other libraries' own tools run on.
import type { ExecOptions, ExecResult, Sandbox } from '../../sandbox/index.ts';

type CallLimits = Pick<ExecOptions, 'timeoutMs'>;

/** These libraries have no field for a time-out, so the model learns of it from the output. */
const timeOutNote = ({ timedOut }: ExecResult): string => (timedOut ? '\n[the command timed out]\n' : '');

export interface BashToolSandbox {
  executeCommand(command: string): Promise<{ stdout: string; stderr: string; exitCode: number }>;
  readFile(path: string): Promise<string>;
  writeFiles(files: { path: string; content: string | Uint8Array }[]): Promise<void>;
}

/** For `sandbox` of `createBashTool` in Vercel's `bash-tool`. */
export const toBashToolSandbox = (sandbox: Sandbox, limits: CallLimits = {}): BashToolSandbox => ({
  async executeCommand(command) {
    const result = await sandbox.exec(command, limits);
    return { stdout: result.stdout, stderr: result.stderr + timeOutNote(result), exitCode: result.exitCode };
  },
  readFile: (path) => sandbox.fs.readFile(path, 'utf8'),
  writeFiles: (files) => sandbox.fs.writeFiles(files),
});

const VERCEL_MEMBERS = ['runCommand', 'writeFiles', 'readFile', 'readFileToBuffer', 'mkDir', 'stop', 'fs', 'cwd'];

/**
 * For code that is typed for the `Sandbox` of `@vercel/sandbox`, which has private members and so fits nothing else.
 * A member that tabshell lacks, or has with another meaning, throws.
 */
export function toVercelSandbox<VercelSandbox extends { runCommand: unknown }>(sandbox: Sandbox): VercelSandbox {
  return new Proxy({} as VercelSandbox, {
    get(_target, name) {
      if (typeof name === 'symbol' || name === 'then' || name === 'toJSON') return undefined;
      if (!VERCEL_MEMBERS.includes(name))
        throw new TypeError(`tabshell has no '${name}' of @vercel/sandbox, only ${VERCEL_MEMBERS.join(', ')}`);
      const member = sandbox[name as keyof Sandbox];
      return typeof member === 'function' ? member.bind(sandbox) : member;
    },
  });
}

type FileFault = 'file_not_found' | 'permission_denied' | 'is_directory' | 'invalid_path';

const FILE_FAULTS: Partial<Record<string, FileFault>> = {
  ENOENT: 'file_not_found',
  EACCES: 'permission_denied',
  EPERM: 'permission_denied',
  EROFS: 'permission_denied',
  EISDIR: 'is_directory',
  ENOTDIR: 'invalid_path',
  EEXIST: 'invalid_path',
  ELOOP: 'invalid_path',
  ENAMETOOLONG: 'invalid_path',
};

/** An error that deepagents has no word for, such as a full disk, is thrown as it is. */
function faultOf(error: unknown): FileFault {
  const fault = FILE_FAULTS[(error as { code: string }).code];
  if (!fault) throw error;
  return fault;
}

interface DeepAgentsPrimitives {
  readonly id: string;
  execute(command: string): Promise<{ output: string; exitCode: number; truncated: boolean }>;
  uploadFiles(files: [string, Uint8Array][]): Promise<{ path: string; error: FileFault | null }[]>;
  downloadFiles(paths: string[]): Promise<{ path: string; content: Uint8Array | null; error: FileFault | null }[]>;
}

/** For `backend` of `createDeepAgent`. `BaseSandbox` is deepagents' class, which builds the file tools on these methods. */
export function toDeepAgentsBackend<Backend extends object>(
  sandbox: Sandbox,
  BaseSandbox: abstract new () => Backend,
  limits: CallLimits = {},
): Backend {
  const primitives: DeepAgentsPrimitives = {
    id: sandbox.sandboxId,
    async execute(command) {
      const result = await sandbox.exec(command, limits);
      return { output: result.output + timeOutNote(result), exitCode: result.exitCode, truncated: result.truncated };
    },
    uploadFiles: (files) =>
      Promise.all(
        files.map(async ([path, content]) => ({
          path,
          error: await sandbox.fs.writeFiles([{ path, content }]).then(() => null, faultOf),
        })),
      ),
    downloadFiles: (paths) =>
      Promise.all(
        paths.map((path) =>
          sandbox.fs.readFile(path).then(
            (content) => ({ path, content, error: null }),
            (error) => ({ path, content: null, error: faultOf(error) }),
          ),
        ),
      ),
  };
  return Object.assign(Reflect.construct(BaseSandbox, []) as Backend, primitives);
}
