import { createSandbox } from 'tabshell';

export async function open(files) {
  const sandbox = await createSandbox({ files, limits: { fileBytes: 2 ** 32, memoryBytes: 2 ** 31 } });
  return {
    run: async (script) => (await sandbox.exec(script, { timeoutMs: 120_000 })).stdout,
    close: () => sandbox.dispose(),
  };
}
