import { defineCommand } from '../../kernel/index.ts';

export const uuidgen = defineCommand({
  name: 'uuidgen',
  summary: 'Print a random UUID.',
  usage: '[OPTION]',
  operands: [0, 0],
  options: {
    random: { short: 'r', help: 'make version 4: the default' },
  },
  missing: ['-t', '-m', '-s', '-n', '-N', '-x'],
  *run(proc) {
    // crypto.randomUUID is absent from pages served over plain HTTP.
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
    proc.stdout.print(`${digits.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}\n`);
  },
});
