import { SystemError } from '../../fs/errors.ts';
import type { Files } from '../../fs/files.ts';
import { Descriptors } from '../../kernel/descriptors.ts';
import type { RegularFile } from '../../kernel/open-file.ts';
import type { FileCaller } from '../../kernel/syscalls/caller.ts';
import { DESCRIPTOR_CALLS } from '../../kernel/syscalls/descriptor-calls.ts';
import { PATH_CALLS } from '../../kernel/syscalls/path-calls.ts';
import { isTask, type Task } from '../../kernel/task.ts';
import type { CallRequest } from './steps.ts';

type Handler = (caller: FileCaller, ...args: readonly unknown[]) => unknown;
const HANDLERS = new Map(Object.entries({ ...PATH_CALLS, ...DESCRIPTOR_CALLS }) as [string, Handler][]);

/** Serves the kernel's own calls on paths and descriptors, on a tree that lives in this worker. */
export class LocalFiles implements FileCaller {
  readonly fs: Files;
  readonly fds: Descriptors;
  readonly call = { terminal: undefined };
  readonly lastReads = new Map<number, Uint8Array>();
  readonly failedWrites = new Map<number, SystemError>();
  readonly lentFiles = new Map<number, RegularFile>();
  /** Makes the error for a call that only the kernel could answer. */
  readonly #cannotAnswer: (request: CallRequest) => Error;

  constructor(
    fs: Files,
    fds = new Descriptors(),
    cannotAnswer: (request: CallRequest) => Error = () => new SystemError('ENOSYS'),
  ) {
    this.fs = fs;
    this.fds = fds;
    this.#cannotAnswer = cannotAnswer;
  }

  static serves(name: string): boolean {
    return HANDLERS.has(name);
  }

  answer(request: CallRequest): unknown {
    const handler = HANDLERS.get(request.name);
    if (!handler) throw this.#cannotAnswer(request);
    const result = handler(this, ...request.args);
    if (!isTask(result)) return result;
    const step = result.next();
    if (step.done) return step.value;
    result.return(undefined);
    throw this.#cannotAnswer(request);
  }

  /**
   * Only this worker changes these files, so a wait without a deadline could never end. Yielding makes `answer` throw.
   */
  *parkUntil(deadline: number): Task {
    if (deadline === Infinity) yield;
    while (performance.now() < deadline);
  }

  wake(): void {}

  beforeClose(): void {}
}
