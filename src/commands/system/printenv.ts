import { defineCommand } from '../../kernel/index.ts';

export const printenv = defineCommand({
  name: 'printenv',
  summary: 'Print the values of variables, or the whole environment.',
  usage: '[OPTION]... [NAME]...',
  options: {
    null: { short: '0', help: 'end each with NUL' },
  },
  stopAtOperand: true,
  usageStatus: 2,
  *run(proc, flags, names) {
    const lines =
      names.length > 0 ? names.map((name) => proc.env.get(name)) : [...proc.env].map((pair) => pair.join('='));
    for (const line of lines) {
      if (line === undefined) proc.failed = true;
      else yield* proc.stdout.write(line + (flags.null ? '\0' : '\n'));
    }
  },
});
