import type { Task } from '../../../kernel/index.ts';

/**
 * The other end of a fetch or a push. It holds nothing that needs closing. Its methods throw `GitError` where the
 * other end cannot be reached or sends damaged data.
 */
export interface Peer {
  /** Its references by their full names, and `HEAD` if that has a commit, as they were on connecting. May be empty. */
  readonly refs: ReadonlyMap<string, string>;
  /** By an annotated tag's full name, the object that it leads to. It may lack tags, where the peer does not say. */
  readonly peeled: ReadonlyMap<string, string>;
  /** The full name of the branch that its HEAD names, where that is known. */
  readonly head: string | undefined;
  /**
   * Copies some objects, with all that they lead to, into our repository. It moves no references. The list may be
   * empty, and may name objects that we already have. With `depth`, history is cut off after that many commits.
   */
  download(oids: readonly string[], depth?: number): Task;
  /**
   * Moves one of its references to one of our objects, or without `oid` deletes it. Returns the reason where it
   * refuses, and otherwise nothing. What its hooks print goes to stderr.
   */
  upload(ref: string, oid: string | undefined): Task<string | undefined>;
}
