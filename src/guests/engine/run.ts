import { pathOfDirectory } from '../../fs/inode.ts';
import { CommandError, Output, PARK, type Process, type Task, WriteError } from '../../kernel/index.ts';
import { compactBytes } from '../../text/bytes.ts';
import type { Piece, Question } from '../protocol.ts';
import { ANSWERS } from './answers.ts';
import { Mirror } from './mirror.ts';
import { type GuestWorker, Pool } from './pool.ts';

const REFRESHING: readonly Question[] = ['run', 'sleep', 'wholeStdin'];
const STDIN_BLOCK = 1024 * 1024;

export interface GuestCall<Request> {
  /** The name of the guest's folder. */
  readonly guest: string;
  /** Reaches the guest as `session.request`. It must be cloneable. */
  readonly request: Request;
  /** Gives the guest the sandbox's files as `session.fs`. */
  readonly mirror?: boolean;
}

/** Runs a guest as this process, and gives its status. Whatever ends the process ends the guest's worker. */
export function* runGuest<Request>(proc: Process, { guest, request, mirror }: GuestCall<Request>): Task<number> {
  const pool = Pool.of(proc.kernel, guest);
  const worker = yield* pool.take(proc);
  let finished = false;
  try {
    if (mirror) updateMirror(proc, worker);
    const { env, pid, fs, fds } = proc;
    const terminals = [0, 1, 2].map((fd) => fds.find(fd)?.terminal !== undefined);
    const invocation = {
      request,
      env,
      pid,
      terminals,
      cwd: fs.cwd.removed ? '' : pathOfDirectory(fs.cwd),
      umask: fs.umask,
    };
    worker.channel.send({ type: 'run', invocation });
    const status = yield* serve(proc, worker);
    finished = true;
    return status;
  } finally {
    pool.release(worker, finished);
  }
}

function updateMirror({ kernel: { tree, limits }, fs }: Process, worker: GuestWorker): void {
  const setup = worker.mirror
    ? undefined
    : {
        quota: limits,
        // Saved files and checkpoints hold numbers from workers long gone, which a counter here would not know of.
        firstIno: 2 ** 32 * (1 + Math.floor(Math.random() * 2 ** 20)),
        programs: fs.find('/usr/bin') ? fs.readdir('/usr/bin') : [],
      };
  worker.mirror ??= new Mirror(tree);
  worker.channel.send({ type: 'changes', changes: worker.mirror.update(), setup });
}

function* serve(proc: Process, worker: GuestWorker): Task<number> {
  const { channel, mirror } = worker;
  const refused = new Set<string>();
  // Where a guest cannot wait for a slow reader, its output piles up here, as far as the memory limit.
  channel.onMessage = (message) => {
    try {
      if (message.type === 'output') proc.reserve(message.bytes);
    } catch (error) {
      channel.close();
      proc.interrupt(error);
    }
  };
  const reply = (id: number, answer: unknown, refresh: boolean): void => {
    if (mirror && refresh) updateMirror(proc, worker);
    channel.send({ type: 'answer', id, answer });
  };
  // A guest with an event loop goes on printing while it waits for input.
  const reads: { id: number; refresh: boolean }[] = [];
  for (;;) {
    const message = channel.poll();
    if (!message) {
      const block = reads.length > 0 ? proc.stdin.file.read(STDIN_BLOCK) : null;
      if (block) {
        const [{ id, refresh }] = reads.splice(0, 1);
        reply(id, compactBytes(block), refresh);
      } else {
        if (reads.length > 0) proc.stdin.file.changed.add(proc);
        channel.changed.add(proc);
        yield PARK;
      }
    } else if (message.type === 'output') {
      for (const piece of message.pieces) yield* write(proc, piece);
      proc.reserve(-message.bytes);
      channel.send({ type: 'written', bytes: message.bytes });
    } else if (message.type === 'changes') {
      for (const path of mirror?.merge(message) ?? []) {
        if (!refused.has(path)) proc.warn(`${path}: not saved, because another process changed it meanwhile`);
        refused.add(path);
      }
    } else if (message.type === 'ask') {
      const { id, question, argument } = message;
      if (question === 'stdin') {
        reads.push({ id, refresh: argument === true });
        continue;
      }
      const answer = yield* ANSWERS[question](proc, argument as never) as Task<unknown>;
      reply(id, answer, REFRESHING.includes(question));
    } else if (message.type === 'unread') {
      proc.stdin.unread(message.bytes);
    } else if (message.type === 'exit') {
      return message.status || +(refused.size > 0);
    } else throw new CommandError(message.cause);
  }
}

function* write(proc: Process, [fd, bytes]: Piece): Task {
  try {
    yield* (fd === 1 ? proc.stdout : new Output(proc, fd)).write(bytes);
  } catch (error) {
    if (fd === 1 || !(error instanceof WriteError)) throw error;
  }
}
