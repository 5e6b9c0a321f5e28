import type { Process, Task } from '../../kernel/index.ts';
import { type ProgramEnding, serveProgram } from '../../kernel/syscalls/serve.ts';
import { WorkerPool } from './pool.ts';

/**
 * Runs a guest as this process, and gives its status. Whatever ends the process ends the guest's worker.
 * `guest` is the name of its folder. `request` reaches it as `proc.request`, and must be cloneable.
 */
export function* runGuest<Request>(proc: Process, guest: string, request: Request): Task<number> {
  const pool = WorkerPool.of(proc.kernel);
  const worker = yield* pool.take(proc, guest);
  let ending: ProgramEnding | undefined;
  try {
    ending = yield* serveProgram(proc, worker, request);
  } finally {
    pool.release(guest, worker, ending !== undefined);
  }
  return ending.nextProgram ? yield* proc.become(ending.nextProgram) : ending.status;
}
