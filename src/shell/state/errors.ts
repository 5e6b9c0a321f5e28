/** An error that abandons the rest of the line that is running, as a failed expansion does. */
export class ShellError extends Error {}

/** An error that ends a shell which is not interactive, as an unset variable under `set -u` does. */
export class FatalError extends ShellError {}

/** A bad expression. In `((…))`, `let` and `[[…]]` it only makes the command fail. */
export class ArithmeticError extends ShellError {}

/** A bad expression as an index, which abandons a whole `-c` string and not only its line. */
export class IndexError extends ShellError {}

/** A variable that cannot be set. In a builtin it only makes the builtin fail. */
export class AssignmentError extends ShellError {}

/** Unwinds the shell for `exit`, `exec` and `set -e`. */
export class ShellExit {
  readonly status: number;

  constructor(status: number) {
    this.status = status;
  }
}

/** The exit that `set -e` causes. The redirections of the failing command are undone before the EXIT trap runs. */
export class FailureExit extends ShellExit {
  /** How many outer commands keep their redirections during the EXIT trap. */
  readonly keptCalls: number;

  constructor(status: number, keptCalls: number) {
    super(status);
    this.keptCalls = keptCalls;
  }
}

/** Ctrl-C has ended the line of an interactive shell, which goes on with the next. */
export class LineInterrupted {}
