// The table of system calls. Guests, custom commands and WebContainer's programs all make these calls.
//
// The contract of a handler:
// - It gets the `Caller` and then the program's arguments, which arguments.ts has checked. A new call needs an entry
//   there too.
// - Its arguments and its result must survive `structuredClone`.
// - It fails by throwing `SystemError`, which reaches the program. Any other error ends the program.
// - If it may have to wait, it is a generator. A signal that the program catches ends the wait with EINTR, and the
//   generator is closed if the program exits first.
// - The program chooses the number of each new descriptor, so it can use the descriptor before the answer comes. A
//   descriptor that already has that number is closed. The kernel closes all that are left when the process ends.
import type { Task } from '../task.ts';
import { CHILD_CALLS } from './child-calls.ts';
import { DESCRIPTOR_CALLS } from './descriptor-calls.ts';
import { LOCK_CALLS } from './lock-calls.ts';
import { PATH_CALLS } from './path-calls.ts';
import { PROCESS_CALLS } from './process-calls.ts';
import { SOCKET_CALLS } from './socket-calls.ts';
import { VIEW_CALLS } from './view-calls.ts';

export const SYSTEM_CALLS = {
  ...PATH_CALLS,
  ...DESCRIPTOR_CALLS,
  ...LOCK_CALLS,
  ...PROCESS_CALLS,
  ...CHILD_CALLS,
  ...SOCKET_CALLS,
  ...VIEW_CALLS,
};

type Table = typeof SYSTEM_CALLS;

export type CallName = keyof Table;

/** What a program passes to a call: the handler's parameters without the caller. */
export type CallArguments<Name extends CallName> = Table[Name] extends (caller: never, ...rest: infer Rest) => unknown
  ? Rest
  : never;

/** What a program gets back from a call, once any waiting is over. */
export type CallResult<Name extends CallName> =
  ReturnType<Table[Name]> extends Task<infer Result> ? Result : ReturnType<Table[Name]>;
