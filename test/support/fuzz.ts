import { createSandbox } from 'tabshell';
import { expect } from 'vitest';

const LIMITS = {
  stringBytes: 1e6,
  memoryBytes: 1e7,
  fileBytes: 1e7,
  words: 1e4,
  processes: 50,
  callDepth: 50,
  outputBytes: 1e5,
};

/** Runs a program on some input. Whatever it makes of that, the fault must never be ours. */
export async function expectNoBug(argv, files = {}) {
  const sandbox = await createSandbox({ worker: false, limits: LIMITS, files: { f: 'a b\nab 12\n', ...files } });
  const { output } = await sandbox
    .execFile(argv[0], argv.slice(1), { timeoutMs: 200 })
    .finally(() => sandbox.dispose());
  expect(output).not.toMatch(/internal error|limit of the engine/);
}

/** The words of a text, in which `_` stands for a space and `¶` for a newline. */
export const piecesOf = (text) => text.split(' ').map((piece) => piece.replaceAll('_', ' ').replaceAll('¶', '\n'));
