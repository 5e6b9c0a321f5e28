import { defineCommand } from '../../kernel/index.ts';
import { readDuration } from './duration.ts';

export const sleep = defineCommand({
  name: 'sleep',
  summary: 'Wait for the sum of some times: seconds, or with m, h or d after them minutes, hours or days.',
  usage: 'TIME...',
  operands: [1],
  *run(proc, _options, operands) {
    const ms = operands.reduce((sum, text) => sum + readDuration(text), 0);
    if (ms > 0) yield* proc.sleep(ms);
  },
});
