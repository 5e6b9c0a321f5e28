import type { OpenOptions } from '../../fs/files.ts';
import type { FileFacts } from '../../fs/inode.ts';

/** The events of `poll`, with Linux's numbers. */
export const POLL = { in: 0x1, out: 0x4, hangUp: 0x10, invalid: 0x20 };

/** What the kernel tells a program about a descriptor when it is opened or inherited. */
export interface DescriptorFacts {
  readonly facts: FileFacts;
  readonly isTerminal: boolean;
  readonly isSocket: boolean;
  /** How the file was opened. Missing unless it is a regular file. */
  readonly options?: OpenOptions;
  /** True for a regular file that is open for writing, if only a lack of space can make a write fail or wait. */
  readonly isReadyForWrites?: boolean;
}
