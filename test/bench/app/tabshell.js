import { createSandbox } from 'tabshell';

export async function open(files) {
  const sandbox = await createSandbox({ files, limits: { fileBytes: 2 ** 32, memoryBytes: 2 ** 31 } });
  return {
    async run(script) {
      const { stdout, stderr, timedOut } = await sandbox.exec(script, { timeoutMs: 120_000 });
      if (stderr || timedOut) throw new Error(stderr || 'It timed out.');
      return stdout;
    },
    close: () => sandbox.dispose(),
  };
}
