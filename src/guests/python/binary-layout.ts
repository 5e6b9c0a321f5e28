// Byte offsets into private structures of CPython, which exports no accessors for these fields.
// test/guests/python/binary-layout.test.ts fails when an upgrade of Pyodide moves one.

/** In `_PyThreadStateImpl`. */
export const THREAD_STATE = { c_stack_soft_limit: 712, c_stack_hard_limit: 716 };
/** In `_PySemaphore`. */
export const SEMAPHORE = { counter: 72 };
/** `handle` is in a starting thread's `bootstate`, and points to the `ThreadHandle` that holds `has_os_handle`. */
export const THREAD_START = { handle: 16, has_os_handle: 28 };
