import { POLL } from '../../kernel/syscalls/descriptor-facts.ts';
import { ERRNO } from '../libc/errno.ts';
import type { CProgram, SystemCalls } from '../libc/program.ts';
import { clockMs } from '../libc/wasi-calls.ts';

const [SUBSCRIPTION_SIZE, EVENT_SIZE] = [48, 32];
const KIND = { clock: 0, read: 1 };
const [ABSOLUTE_TIME, HANG_UP] = [1, 1];

/** WASI's one call that waits: for clocks, which is how a program sleeps, and for descriptors. */
export function pollCalls({ memory, proc }: CProgram): SystemCalls {
  function readSubscription(at: number) {
    const kind = memory.bytes[at + 8];
    const subject = memory.words[(at + 16) >> 2];
    const startMs = memory.bytes[at + 40] & ABSOLUTE_TIME ? clockMs(subject) : 0;
    const waitMs = kind === KIND.clock ? memory.long(at + 24) / 1e6 - startMs : Infinity;
    const wanted = [kind === KIND.clock ? -1 : subject, kind === KIND.read ? POLL.in : POLL.out] as const;
    return { tag: memory.bytes.slice(at, at + 8), kind, waitMs, wanted };
  }

  return {
    *poll_oneoff(list: number, events: number, count: number, result: number) {
      const subscriptions = Array.from({ length: count }, (_, index) =>
        readSubscription(list + index * SUBSCRIPTION_SIZE),
      );
      const timeoutMs = Math.min(...subscriptions.map(({ waitMs }) => waitMs));
      const found = yield* proc.fds.poll(
        subscriptions.map(({ wanted }) => wanted),
        timeoutMs,
      );
      const isTimeUp = !found.some(Boolean);
      let at = events;
      for (const [index, { tag, kind, waitMs }] of subscriptions.entries()) {
        if (!(isTimeUp ? waitMs === timeoutMs : found[index])) continue;
        const error = found[index] & POLL.invalid ? ERRNO.EBADF : 0;
        memory.bytes.set(tag, at);
        memory.words.set([error | (kind << 16), 0, 1, 0, found[index] & POLL.hangUp ? HANG_UP : 0, 0], (at + 8) >> 2);
        at += EVENT_SIZE;
      }
      memory.words[result >> 2] = (at - events) / EVENT_SIZE;
    },
  };
}
