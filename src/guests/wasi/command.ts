import { baseName } from '../../fs/paths.ts';
import { defineCommand } from '../../kernel/index.ts';
import { runGuest } from '../engine/run.ts';

export const wasiRun = defineCommand({
  name: 'wasi-run',
  summary: 'Run a WebAssembly program that was built for WASI preview 1.',
  usage: 'FILE [ARGUMENT]...',
  notes: 'An executable file of that kind runs by its own name, without this command.',
  operands: [1],
  stopAtOperand: true,
  failureStatus: 126,
  run(proc, _options, argv) {
    proc.fs.openInode(argv[0], { read: true });
    proc.argv = argv;
    proc.name = baseName(argv[0]);
    return runGuest(proc, 'wasi', argv);
  },
});
