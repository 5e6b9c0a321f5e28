import { resolvePath } from '../../fs/paths.ts';
import { Call } from '../../kernel/call.ts';
import type { Environment } from '../../kernel/index.ts';
import { Session } from '../../shell/session.ts';
import { preparePrompt } from '../../shell/terminal-support.ts';
import type { ShellEnvironment, TerminalSize } from '../protocol.ts';
import { type EngineContext, withVariables } from './context.ts';
import { DirectoryTrail } from './directory-trail.ts';
import { HostStreams } from './streams.ts';

export interface OpenShell {
  session: Session;
  readonly terminal: HostStreams | undefined;
  readonly trail: DirectoryTrail;
  /** The directory and exported variables that the host last heard of. */
  reported?: Session['state'];
}

/** The shells whose state lasts from one call to the next, by the ids that the host gave them. */
export class LastingShells {
  readonly #context: EngineContext;
  readonly #shells = new Map<number, OpenShell>();

  constructor(context: EngineContext) {
    this.#context = context;
  }

  open(id: number, { cwd, env }: ShellEnvironment, size?: TerminalSize): void {
    const context = this.#context;
    const terminal = size && new HostStreams(id, context.emit, size);
    if (terminal) context.streams.set(id, terminal);
    const session = this.#createSession(cwd, withVariables(context.env, env));
    this.#shells.set(id, { session, terminal, trail: new DirectoryTrail() });
  }

  close(id: number): void {
    const { streams } = this.#context;
    this.#shells.get(id)?.session.close();
    this.#shells.delete(id);
    streams.get(id)?.close();
    streams.delete(id);
  }

  /** Throws if the shell is closed. A shell that a script has killed comes back with its directory and exported variables. */
  get(id: number): OpenShell {
    const shell = this.#shells.get(id);
    if (!shell) throw new Error('The shell is closed.');
    if (!shell.session.alive) shell.session = this.#createSession(shell.session.state.cwd, shell.session.state.env);
    return shell;
  }

  /** Has each shell check before its next turn that its directory still exists. */
  recheckDirectories(): void {
    for (const { trail } of this.#shells.values()) trail.needsCheck = true;
  }

  prompt(id: number): Promise<string> {
    const { session, trail, terminal = new HostStreams(id, () => {}) } = this.get(id);
    const { status } = session.shell;
    let prompt = '$ ';
    return new Promise((resolve) => {
      session.take({
        call: terminal.createCall(),
        streams: terminal.files,
        *work(sh) {
          trail.settle(sh);
          prompt = yield* preparePrompt(sh);
          return status;
        },
        done() {
          terminal.flush();
          resolve(prompt);
        },
      });
    });
  }

  #createSession(cwd: string | undefined, env: Environment): Session {
    const directory = resolvePath(this.#context.cwd, cwd ?? '.');
    const proc = this.#context.kernel.createProcess(new Call(), ['bash'], withVariables(env, { PWD: directory }));
    const inode = proc.fs.find(directory);
    if (inode?.type === 'directory') proc.fs.cwd = inode;
    return new Session(proc);
  }
}

/** Gives the shell's directory and exported variables if the host has not heard of them yet. */
export function takeUnreportedState(shell: OpenShell): ShellEnvironment | undefined {
  const { state } = shell.session;
  const isSame = state.cwd === shell.reported?.cwd && state.env === shell.reported.env;
  shell.reported = state;
  return isSame ? undefined : { cwd: state.cwd, env: Object.fromEntries(state.env) };
}
