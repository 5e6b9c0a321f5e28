import { defineCommand } from '../../kernel/index.ts';

export const clear = defineCommand({
  name: 'clear',
  summary: 'Clear the terminal.',
  usage: '[OPTION]',
  operands: [0, 0],
  options: {
    keepScrollback: { short: 'x', long: false, help: 'keep what has scrolled away' },
  },
  *run(proc, { keepScrollback }) {
    proc.stdout.print(`\x1b[H\x1b[2J${keepScrollback ? '' : '\x1b[3J'}`);
  },
});
