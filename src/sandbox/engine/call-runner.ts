import { resolvePath } from '../../fs/paths.ts';
import type { Call } from '../../kernel/call.ts';
import { openNull } from '../../kernel/devices.ts';
import type { Process, Task } from '../../kernel/index.ts';
import { SIGKILL } from '../../kernel/signals.ts';
import { andThen } from '../../kernel/task.ts';
import { signalTree } from '../../shell/builtins/jobs.ts';
import { isByAuthors, type RunReply, type RunRequest } from '../protocol.ts';
import { type EngineContext, withVariables } from './context.ts';
import { type OpenShell, takeUnreportedState } from './lasting-shells.ts';
import { HostStreams } from './streams.ts';
import { linger, runFresh, runTurn } from './tasks.ts';

type Outcome = Pick<RunReply, 'exitCode' | 'pid'>;

interface CallControls {
  /** Kills the call's processes, and makes `status` its exit code. */
  abort(status: number): void;
  signal(signal: number): void;
}

/** Runs the host's calls, each in a fresh process or as a turn of a lasting shell. */
export class CallRunner {
  /** The calls that have not ended, by the ids of their requests. */
  readonly running = new Map<number, CallControls>();
  readonly #context: EngineContext;
  readonly #requests = new WeakMap<Call, Pick<RunRequest, 'id' | 'checkpoint'>>();

  constructor(context: EngineContext) {
    this.#context = context;
  }

  async run(request: RunRequest, shell: OpenShell | undefined): Promise<RunReply> {
    const { id } = request;
    shell?.terminal?.forgetReader();
    const streams = shell?.terminal ?? this.#openStreams(request);
    const call = streams.createCall(request.policy);
    call.author = request.author;
    this.#requests.set(call, { id, checkpoint: request.checkpoint });
    const { exitCode, pid } = await (shell
      ? this.#runInShell(shell, request, call, streams)
      : this.#runFresh(request, call, streams));
    if (call.processes.size > 0) await linger(call);
    this.running.delete(id);
    if (this.#context.streams.delete(id)) streams.close();
    else streams.flush();
    return {
      exitCode,
      pid,
      refusals: [...call.refusals],
      missingPrograms: [...call.missingPrograms],
      state: shell && takeUnreportedState(shell),
    };
  }

  endCallsSince(checkpoint: number, authors?: readonly string[]): void {
    for (const call of new Set(this.#context.kernel.processes.values().map((proc) => proc.call))) {
      const request = this.#requests.get(call);
      if (!request || (request.checkpoint ?? 0) < checkpoint) continue;
      if (authors && !isByAuthors(call.author, authors)) continue;
      this.running.get(request.id)?.abort(128 + SIGKILL);
      call.killAll();
    }
  }

  #openStreams({ id, stdin }: RunRequest): HostStreams {
    const context = this.#context;
    // Given no input, a call reads /dev/null. With an empty pipe, rg would search that pipe instead of the files.
    const devNull = stdin === undefined ? openNull(context.kernel.files()) : undefined;
    const streams = new HostStreams(id, context.emit, undefined, devNull);
    context.streams.set(id, streams);
    if (stdin instanceof Uint8Array) streams.feed(stdin);
    if (stdin !== 'open') streams.feed(null);
    return streams;
  }

  #runFresh({ id, command, cwd = '.', env }: RunRequest, call: Call, streams: HostStreams): Promise<Outcome> {
    const context = this.#context;
    const proc: Process = context.kernel.createProcess(call, ['bash'], withVariables(context.env, env));
    for (const [fd, file] of streams.files.entries()) proc.fds.set(fd, file);
    let abortedWith: number | undefined;
    this.running.set(id, {
      abort(status) {
        abortedWith = status;
        call.killAll();
      },
      signal: (signal) => signalTree([proc], signal),
    });
    return new Promise((resolve) => {
      proc.onExit = () => resolve({ exitCode: abortedWith ?? proc.status ?? 1 });
      proc.start(this.#afterRefresh(proc, runFresh(proc, command, resolvePath(context.cwd, cwd))));
    });
  }

  #runInShell(
    { session, trail }: OpenShell,
    request: RunRequest,
    call: Call,
    { files }: HostStreams,
  ): Promise<Outcome> {
    this.running.set(request.id, {
      abort: (status) => session.abort(status),
      signal: (signal) => session.signalForeground(signal),
    });
    let pid: number | undefined;
    const notePid = (started: number): void => {
      pid = started;
    };
    return new Promise((resolve) => {
      session.take({
        call,
        streams: files,
        env: withVariables(new Map(), request.env),
        work: (sh) => this.#afterRefresh(sh.proc, runTurn(sh, request, trail, notePid)),
        done: (exitCode) => resolve({ exitCode, pid }),
      });
    });
  }

  /** Each call sees what has changed in the mounts' sources. The wait for that counts against its time-out. */
  #afterRefresh(proc: Process, work: Task<number>): Task<number> {
    const refreshing = this.#context.refreshMounts();
    return refreshing ? (andThen(proc.await(refreshing), () => work) as Task<number>) : work;
  }
}
