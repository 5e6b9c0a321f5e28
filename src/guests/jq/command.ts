import { defineCommand } from '../../kernel/index.ts';
import { runGuest } from '../engine/run.ts';
import type { JqRequest } from './guest.ts';

export const jq = defineCommand({
  name: 'jq',
  summary: 'Filter and transform JSON: jq 1.8 itself, with all its options.',
  usage: '[OPTION]... FILTER [FILE]...',
  // Even --help is jq's own to answer.
  rewrite: (args) => ['--', ...args],
  failureStatus: 2,
  run: (proc, _options, args) =>
    runGuest<JqRequest>(proc, 'jq', { argv: ['jq', ...args], memoryBytes: proc.limits.jqMemoryBytes }),
});
