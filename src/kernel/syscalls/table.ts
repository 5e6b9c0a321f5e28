// The one table of system calls. Guests, custom commands and an attached runtime's programs all make these.
//
// A call takes plain, cloneable arguments, and gives a cloneable value or throws `SystemError`. One that may have to
// wait is a generator, and a signal that the program catches ends its wait with EINTR. The program chooses the number
// of each new descriptor, so it can use one without waiting to hear it. arguments.ts says what each call takes.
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

export type CallArguments<Name extends CallName> = Table[Name] extends (caller: never, ...rest: infer Rest) => unknown
  ? Rest
  : never;

export type CallResult<Name extends CallName> =
  ReturnType<Table[Name]> extends Task<infer Result> ? Result : ReturnType<Table[Name]>;
