import type { Endpoint } from 'comlink';
import { describeUnexpected } from '../../kernel/errors.ts';
import type { KernelClient } from '../../kernel/syscalls/client.ts';
import type { RunStart } from '../../kernel/syscalls/protocol.ts';
import { jspi } from '../../platform/suspension.ts';
import type { GuestBootReport, GuestBootRequest } from '../protocol.ts';
import { GuestProcess } from '../system/process.ts';
import { FileView, RestartForInput } from '../system/view.ts';
import { ViewTree } from '../system/view-tree.ts';
import type { Guest, StartGuest } from './guest.ts';

/** Makes the kernel client, with the way of waiting that this kind of worker has. */
type OpenClient = (port: MessagePort, onStart: (start: RunStart<never>) => void) => KernelClient;

/** Why a guest's calls cannot wait in this worker, if they cannot. */
function obstacleToWaiting(guest: Guest, client: KernelClient): string | undefined {
  if (client.canBlock) return undefined;
  if (guest.callsFromJavaScript) return 'which JavaScript cannot do in a browser';
  return jspi ? undefined : 'which this browser cannot do: it lacks JavaScript Promise Integration';
}

async function run(guest: Guest, client: KernelClient, start: RunStart<never>, tree: ViewTree): Promise<void> {
  const obstacle = obstacleToWaiting(guest, client);
  const view = obstacle === undefined ? undefined : new FileView(client, tree, start, obstacle);
  for (let restart: RestartForInput | undefined; ; ) {
    await view?.prepare(restart);
    const proc = new GuestProcess(client, start, view);
    try {
      proc.exit(await guest.run(proc));
      return;
    } catch (error) {
      proc.kernel.flush();
      if (!(error instanceof RestartForInput)) return client.post('crash', describeUnexpected(error));
      restart = error;
    } finally {
      guest.prepare?.();
    }
  }
}

/** Makes this worker the guest that the host's first message names. */
export function serveGuest(host: Endpoint, load: (name: string) => Promise<StartGuest>, open: OpenClient): void {
  async function boot({ name, assets, port }: GuestBootRequest): Promise<GuestBootReport> {
    const guest = await (await load(name))(assets);
    const tree = new ViewTree();
    const onStart = (start: RunStart<never>): void => {
      run(guest, client, start, tree).catch((error) => client.post('crash', describeUnexpected(error)));
    };
    const client: KernelClient = open(port, onStart);
    client.onFiles = (update) => tree.update(update);
    return { derived: guest.derived };
  }

  host.addEventListener('message', (event) => {
    void boot((event as MessageEvent<GuestBootRequest>).data)
      .catch((error): GuestBootReport => ({ failure: error instanceof Error ? error.message : String(error) }))
      .then((booted) => host.postMessage(booted));
  });
}
