import type { Endpoint } from 'comlink';
import { describeUnexpected } from '../../kernel/errors.ts';
import type { Boot, Booted } from '../protocol.ts';
import { type Blocker, Line } from './line.ts';
import { Session, type StartGuest } from './session.ts';

/** Makes this worker the guest that the host's first message names. */
export function serveGuest(host: Endpoint, load: (name: string) => Promise<StartGuest>, block?: Blocker): void {
  async function boot({ name, assets, port }: Boot): Promise<Booted> {
    const guest = await (await load(name))(assets);
    const line = new Line(port, block, async (invocation) => {
      try {
        const session = new Session(line, invocation) as Session<never>;
        session.finish(await guest.run(session));
        guest.prepare?.();
      } catch (error) {
        line.send({ type: 'crash', cause: describeUnexpected(error) });
      }
    });
    return { derived: guest.derived };
  }

  host.addEventListener('message', (event) => {
    void boot((event as MessageEvent<Boot>).data)
      .catch((error): Booted => ({ failure: error instanceof Error ? error.message : String(error) }))
      .then((booted) => host.postMessage(booted));
  });
}
