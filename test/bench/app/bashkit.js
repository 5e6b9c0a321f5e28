import { Bash, initBashkit } from '@everruns/bashkit-wasm';
import { underWorkspace } from './peer.js';

export async function open(files) {
  const wasm = globalThis.process
    ?.getBuiltinModule('node:fs')
    .readFileSync(new URL(import.meta.resolve('@everruns/bashkit-wasm/bashkit_wasm_bg.wasm')));
  await initBashkit(wasm);
  const bash = new Bash({
    files: underWorkspace(files),
    cwd: '/workspace',
    maxCommands: 1e9,
    maxLoopIterations: 1e9,
    timeoutMs: 60_000,
  });
  return { run: async (script) => (await bash.execute(script)).stdout, close: () => bash.free() };
}
