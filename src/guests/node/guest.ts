import { READ } from '../../fs/inode.ts';
import type { Session, StartGuest } from '../worker/session.ts';
import type { NodeRequest, Wait } from './protocol.ts';
import { Machine } from './worker/machine.ts';
import { exportTable } from './worker/rejections.ts';
import { createSystem, type Pending } from './worker/system.ts';

type NodeSession = Session<NodeRequest>;

/** How often a program that never waits still hears of what other processes write. */
const REFRESH_MS = 100;
/** A longer wait is left to the engine, which brings the files up to date at its end. */
const NAP_MS = 10;

/** Where the worker cannot wait, input must be there before `readFileSync(0)`. A script that only streams need not wait. */
function needsWholeInput({ request: { main }, fs, canBlock, terminals }: NodeSession): boolean {
  if (canBlock || terminals[0]) return false;
  const isReadable = main.kind === 'file' && fs.find(main.path)?.type === 'file' && fs.allows(main.path, READ);
  const source = main.kind === 'source' ? main.source : isReadable ? fs.readText(main.path) : '';
  return !source.includes('stdin') || /readFileSync|readSync/.test(source);
}

async function runLoop(machine: Machine, session: NodeSession, pending: Pending): Promise<number> {
  let input: Promise<void> | undefined;
  let refreshedAt = performance.now();

  async function pause({ ms, forInput, forChildren }: Wait): Promise<void> {
    session.flush();
    if (forInput) {
      input ??= session.fillStdin().then(() => {
        input = undefined;
      });
    }
    const events = [...(forInput ? [input] : []), ...(forChildren ? pending : [])];
    if (events.length === 0 && ms !== null && ms >= NAP_MS) await session.ask('sleep', ms);
    else if (ms !== 0 || events.length > 0) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      await Promise.race([
        ...events,
        new Promise((resolve) => (timer = ms === null ? undefined : setTimeout(resolve, ms))),
      ]);
      clearTimeout(timer);
    }
    if (pending.size > 0 || (!session.congested && performance.now() - refreshedAt < REFRESH_MS)) return;
    await session.ask('sleep', 0);
    refreshedAt = performance.now();
  }

  for (;;) {
    const wait = machine.step();
    if (machine.status !== undefined) return machine.status;
    if (wait) await pause(wait);
  }
}

export const start: StartGuest<NodeRequest> = async ({ binary, wasm: compiled }) => {
  const wasm = compiled ?? (await WebAssembly.compile(exportTable(binary as Uint8Array)));
  let ready = Machine.create(wasm);
  return {
    derived: { wasm },
    prepare() {
      ready = ready.then((used) => (used.reset() ? used : Machine.create(wasm)));
    },
    async run(session) {
      const { request, env, pid, terminals } = session;
      const [machine] = await Promise.all([ready, needsWholeInput(session) && session.fillStdin(true)]);
      const pending: Pending = new Set();
      machine.launch(createSystem(session, pending), { ...request, env: Object.fromEntries(env), pid, terminals });
      return runLoop(machine, session, pending);
    },
  };
};
