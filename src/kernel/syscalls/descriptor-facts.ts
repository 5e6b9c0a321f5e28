import type { OpenOptions } from '../../fs/files.ts';
import type { FileFacts } from '../../fs/inode.ts';

/** The events of `poll`, with Linux's numbers. */
export const POLL = { in: 0x1, out: 0x4, hangUp: 0x10, invalid: 0x20 };

/** What a program knows of a descriptor without asking again. */
export interface DescriptorFacts {
  readonly facts: FileFacts;
  readonly isTerminal: boolean;
  readonly isSocket: boolean;
  /** How a regular file was opened. */
  readonly options?: OpenOptions;
  /** It is a regular file that is open for writing, and only a lack of space can make a write to it fail or wait. */
  readonly isReadyForWrites?: boolean;
}
