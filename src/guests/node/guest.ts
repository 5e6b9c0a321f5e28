// node on QuickJS: under Node, and in a browser where no sandboxed frame can start.
import { platform } from '#platform';
import type { GuestProcess } from '../system/process.ts';
import type { StartGuest } from '../worker/guest.ts';
import type { NodeRequest } from './protocol.ts';
import { Machine } from './worker/machine.ts';
import { Operations } from './worker/operations.ts';
import { exportTable } from './worker/rejections.ts';
import { createSystem } from './worker/system.ts';

async function run(machine: Machine, proc: GuestProcess<NodeRequest>): Promise<number> {
  const operations = new Operations(proc);
  machine.launch(createSystem(proc, operations));
  for (;;) {
    const wait = machine.step();
    if (machine.escaped) throw machine.escaped;
    if (machine.status !== undefined) return machine.status;
    if (wait) await operations.pause(wait.ms);
  }
}

export const start: StartGuest<NodeRequest> = async ({ binary, wasm: compiled }) => {
  const wasm = compiled ?? (await WebAssembly.compile(exportTable(binary as Uint8Array)));
  const create = (): Promise<Machine> => Machine.create(wasm, platform.hasDeepStack === true);
  // QuickJS takes its time zone from this method, and this worker runs nothing else. The runtime applies TZ itself.
  Date.prototype.getTimezoneOffset = () => 0;
  let ready = create();
  return {
    derived: { wasm },
    callsFromJavaScript: true,
    prepare() {
      ready = ready.then((used) => (used.reset() ? used : create()));
    },
    run: async (proc) => run(await ready, proc),
  };
};
