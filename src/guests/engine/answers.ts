import { asSystemError } from '../../fs/errors.ts';
import { createPipe, PARK, type Process, streamOf, type Task } from '../../kernel/index.ts';
import { SIGKILL } from '../../kernel/signals.ts';
import { compactBytes, concatBytes } from '../../text/bytes.ts';
import type { Child, ChildResult, Question, Questions } from '../protocol.ts';

type Answers = {
  [Name in Exclude<Question, 'stdin'>]: (proc: Process, argument: Questions[Name][0]) => Task<Questions[Name][1]>;
};

function* readWhole(proc: Process, path: string): Task<Uint8Array> {
  const input = yield* proc.open(path);
  try {
    return compactBytes(yield* input.readAll());
  } finally {
    input.close();
  }
}

function* orFailure<Value>(task: Task<Value>) {
  try {
    return yield* task;
  } catch (error) {
    return { error: asSystemError(error).code };
  }
}

function* runChild(proc: Process, { argv, cwd, umask, env, input, outputs, timeoutMs }: Child): Task<ChildResult> {
  const [first, second] = [0, 1].map(() => ({ ...createPipe(), blocks: [] as Uint8Array[] }));
  const [stdout, stderr] = outputs.map((to) =>
    to === 'first' ? first.writer : to === 'second' ? second.writer : proc.fds.get(to),
  );
  const deadline = performance.now() + (timeoutMs ?? Infinity);
  let held = 0;
  let timedOut = false;
  const ends = [first.reader, first.writer, second.reader, second.writer].map((end) => proc.adopt(end));
  try {
    proc.fs.umask = umask;
    const child = proc.spawn(argv, { cwd, env, stdin: input && streamOf(input), stdout, stderr });
    for (const { writer } of [first, second]) proc.disown(writer);
    for (;;) {
      let open = child.status === undefined;
      for (const { reader, blocks } of [first, second]) {
        let block = reader.read(Infinity);
        for (; block?.length; block = reader.read(Infinity)) {
          proc.reserve(block.length);
          held += block.length;
          blocks.push(block);
        }
        open ||= !block;
        reader.changed.add(proc);
      }
      timedOut = open && performance.now() >= deadline;
      if (!open || timedOut) break;
      child.changed.add(proc);
      if (timeoutMs === undefined) yield PARK;
      else yield* proc.parkUntil(deadline);
    }
    if (timedOut) child.kill(SIGKILL);
    const status = yield* proc.wait(child);
    const [firstBytes, secondBytes] = [first, second].map(({ blocks }) => compactBytes(concatBytes(blocks)));
    return { status: child.endSignal ? -child.endSignal : status, first: firstBytes, second: secondBytes, timedOut };
  } finally {
    proc.reserve(-held);
    for (const end of ends) proc.disown(end);
  }
}

/** What the guest's process does in the engine for each question that it waits for the answer to. */
export const ANSWERS: Answers = {
  wholeStdin: (proc) => readWhole(proc, '-'),
  read: (proc, path) => orFailure(readWhole(proc, path === '-' ? './-' : path)),
  *room() {
    return null;
  },
  *sleep(proc, ms) {
    if (ms > 0) yield* proc.sleep(ms);
    return null;
  },
  run: (proc, child) => orFailure(runChild(proc, child)),
};
