import type { Endpoint } from 'comlink';
import { describeUnexpected } from '../../kernel/errors.ts';
import type { Line } from '../../kernel/syscalls/line.ts';
import type { Start } from '../../kernel/syscalls/protocol.ts';
import { jspi } from '../../platform/suspension.ts';
import type { Boot, Booted } from '../protocol.ts';
import { GuestProcess } from '../system/process.ts';
import { InputWanted, View } from '../system/view.ts';
import { ViewTree } from '../system/view-tree.ts';
import type { Guest, StartGuest } from './guest.ts';

/** Makes the line to the kernel, with the way of waiting that this kind of worker has. */
type OpenLine = (port: MessagePort, onStart: (start: Start<never>) => void) => Line;

/** Why a guest's calls cannot wait in this worker, if they cannot. */
function obstacleToWaiting(guest: Guest, line: Line): string | undefined {
  if (line.canBlock) return undefined;
  if (guest.callsFromJavaScript) return 'which JavaScript cannot do in a browser';
  return jspi ? undefined : 'which this browser cannot do: it lacks JavaScript Promise Integration';
}

async function run(guest: Guest, line: Line, start: Start<never>, tree: ViewTree): Promise<void> {
  const obstacle = obstacleToWaiting(guest, line);
  const view = obstacle === undefined ? undefined : new View(line, tree, start, obstacle);
  for (let wanted: InputWanted | undefined; ; ) {
    await view?.prepare(wanted);
    const proc = new GuestProcess(line, start, view);
    try {
      proc.exit(await guest.run(proc));
      return;
    } catch (error) {
      proc.kernel.flush();
      if (!(error instanceof InputWanted)) return line.post('crash', describeUnexpected(error));
      wanted = error;
    } finally {
      guest.prepare?.();
    }
  }
}

/** Makes this worker the guest that the host's first message names. */
export function serveGuest(host: Endpoint, load: (name: string) => Promise<StartGuest>, open: OpenLine): void {
  async function boot({ name, assets, port }: Boot): Promise<Booted> {
    const guest = await (await load(name))(assets);
    const tree = new ViewTree();
    const onStart = (start: Start<never>): void => {
      run(guest, line, start, tree).catch((error) => line.post('crash', describeUnexpected(error)));
    };
    const line: Line = open(port, onStart);
    line.onFiles = (update) => tree.update(update);
    return { derived: guest.derived };
  }

  host.addEventListener('message', (event) => {
    void boot((event as MessageEvent<Boot>).data)
      .catch((error): Booted => ({ failure: error instanceof Error ? error.message : String(error) }))
      .then((booted) => host.postMessage(booted));
  });
}
