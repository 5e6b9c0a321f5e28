const REASONS = {
  EACCES: 'Permission denied',
  EAGAIN: 'Resource temporarily unavailable',
  EBADF: 'Bad file descriptor',
  EBUSY: 'Device or resource busy',
  EEXIST: 'File exists',
  EINVAL: 'Invalid argument',
  EIO: 'Input/output error',
  EISDIR: 'Is a directory',
  ELOOP: 'Too many levels of symbolic links',
  EMFILE: 'Too many open files',
  ENAMETOOLONG: 'File name too long',
  ENOENT: 'No such file or directory',
  ENOEXEC: 'Exec format error',
  ENOSPC: 'No space left on device',
  ENOTDIR: 'Not a directory',
  ENOTEMPTY: 'Directory not empty',
  ENXIO: 'No such device or address',
  EPERM: 'Operation not permitted',
  EPIPE: 'Broken pipe',
  EREMOTE: 'Most of node_modules stays in WebContainer, where only node and npm reach it (try node -p with fs)',
  ESPIPE: 'Illegal seek',
  ESRCH: 'No such process',
  EXDEV: 'Invalid cross-device link',
} as const;

export type ErrorCode = keyof typeof REASONS;

/** A failed system call. The message is the C library's text for the code. */
export class SystemError extends Error {
  readonly code: ErrorCode;
  readonly path: string | undefined;

  constructor(code: ErrorCode, path?: string, reason: string = REASONS[code]) {
    super(reason);
    this.code = code;
    this.path = path;
  }
}

/** For catch blocks: gives back a failed system call and throws anything else on. */
export function asSystemError(error: unknown): SystemError {
  if (error instanceof SystemError) return error;
  throw error;
}
