/** Ends git. The message goes to stderr as it is; it may be empty. */
export class GitError extends Error {
  readonly status: number;

  constructor(message: string, status = 1) {
    super(message);
    this.status = status;
  }
}

export const fatal = (message: string): GitError => new GitError(`fatal: ${message}`, 128);

export const failure = (message: string, status = 1): GitError => new GitError(`error: ${message}`, status);

export const hint = (text: string): string => text.replace(/^/gm, 'hint: ');
