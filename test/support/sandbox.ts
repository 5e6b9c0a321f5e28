import { createSandbox } from 'tabshell';
import { onTestFinished } from 'vitest';

/** A sandbox that is disposed of when the test ends. */
export async function openSandbox(options = {}) {
  const sandbox = await createSandbox(options);
  onTestFinished(() => sandbox.dispose());
  return sandbox;
}

export const outputOf = async (sandbox, script) => (await sandbox.exec(script)).output;

/** A regex that no engine can interrupt, so the worker stops answering. */
export const HANG = `echo ${'a'.repeat(40)}! | grep -P '^(a+)+\\1b$'`;
