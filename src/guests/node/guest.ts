import { SIGPIPE } from '../../kernel/signals.ts';
import type { GuestProcess } from '../system/process.ts';
import type { StartGuest } from '../worker/guest.ts';
import type { NodeRequest } from './protocol.ts';
import { Machine } from './worker/machine.ts';
import { Operations } from './worker/operations.ts';
import { exportTable } from './worker/rejections.ts';
import { createSystem } from './worker/system.ts';

async function run(machine: Machine, proc: GuestProcess<NodeRequest>): Promise<number> {
  const { request, env, pid, kernel } = proc;
  const operations = new Operations(proc);
  const terminals = [0, 1, 2].map((fd) => proc.isTerminal(fd));
  kernel.post('setSignal', SIGPIPE, 'ignore');
  machine.launch(createSystem(proc, operations), { ...request, env: Object.fromEntries(env), pid, terminals });
  for (;;) {
    const wait = machine.step();
    if (machine.escaped) throw machine.escaped;
    if (machine.status !== undefined) return machine.status;
    if (wait) await operations.pause(wait.ms);
  }
}

export const start: StartGuest<NodeRequest> = async ({ binary, wasm: compiled }) => {
  const wasm = compiled ?? (await WebAssembly.compile(exportTable(binary as Uint8Array)));
  let ready = Machine.create(wasm);
  return {
    derived: { wasm },
    callsFromJavaScript: true,
    prepare() {
      ready = ready.then((used) => (used.reset() ? used : Machine.create(wasm)));
    },
    run: async (proc) => run(await ready, proc),
  };
};
