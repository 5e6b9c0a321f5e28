// Pyodide's binary was built without threads. config/python/binary.ts patches these functions to call thread-hooks.ts,
// each through its own slot after the end of the binary's table, in this order. The values are their signatures.
export const HOOKS = {
  PyThread_get_thread_ident: ':i',
  PyThread_get_thread_ident_ex: ':j',
  PyThread_start_joinable_thread: 'iiii:i',
  PyThread_start_new_thread: 'ii:i',
  _PySemaphore_Wait: 'iji:i',
  /** Called only when the lock is already held. */
  PyThread_acquire_lock_timed: 'iji:i',
  /** Called only while the stack pointer is below the variable `stackMark`. */
  _PyEval_EvalFrameDefault: 'iii:i',
} as const;

export type PythonHookName = keyof typeof HOOKS;

/** The changed binary exports these variables too. stacks.ts sets them. */
export const VARIABLES = ['stackMark', 'evaluationPadding'] as const;
