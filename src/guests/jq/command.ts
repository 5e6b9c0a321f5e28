import { permits, READ } from '../../fs/inode.ts';
import { lookUp } from '../../fs/lookup.ts';
import { defineCommand } from '../../kernel/index.ts';
import { compactBytes } from '../../text/bytes.ts';
import { runGuest } from '../engine/run.ts';
import type { JqRequest } from './system.ts';

export const jq = defineCommand({
  name: 'jq',
  summary: 'Filter and transform JSON: jq 1.8 itself, with all its options.',
  usage: '[OPTION]... FILTER [FILE]...',
  // Even --help is jq's own to answer.
  rewrite: (args) => ['--', ...args],
  failureStatus: 2,
  *run(proc, _options, args) {
    // Sending the likely files along spares the guest from asking for each.
    const files = new Map<string, Uint8Array>();
    for (const arg of args) {
      // Most arguments are no paths at all, so no failure to look one up is an error.
      const location = lookUp(proc.fs, arg, true);
      const inode = typeof location === 'string' ? undefined : location.inode;
      if (inode?.type !== 'file' || !permits(inode, READ) || arg.startsWith('/dev/') || files.has(arg)) continue;
      proc.reserve(inode.size);
      files.set(arg, compactBytes(inode.content.bytes()));
    }
    return yield* runGuest<JqRequest>(proc, { guest: 'jq', request: { args, files } });
  },
});
