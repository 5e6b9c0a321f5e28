// node on QuickJS: under Node, and in a browser where no sandboxed frame can start.
import { platform } from '#platform';
import type { StartGuest } from '../worker/guest.ts';
import type { NodeRequest } from './protocol.ts';
import { QuickJsEngine } from './worker/quickjs-engine.ts';
import { QuickJsModule } from './worker/quickjs-module.ts';
import { exportTable } from './worker/rejections.ts';

export const start: StartGuest<NodeRequest> = async ({ binary, wasm: compiled }) => {
  const wasm = compiled ?? (await WebAssembly.compile(exportTable(binary as Uint8Array)));
  const create = async (): Promise<QuickJsEngine> =>
    new QuickJsEngine(await QuickJsModule.load(wasm), platform.hasDeepStack === true);
  // QuickJS takes its time zone from this method, and this worker runs nothing else. inside/dates.ts applies TZ.
  Date.prototype.getTimezoneOffset = () => 0;
  let ready = create();
  return {
    derived: { wasm },
    callsFromJavaScript: true,
    prepare() {
      ready = ready.then((used) => (used.reset() ? used : create()));
    },
    run: async (proc) => (await ready).run(proc),
  };
};
