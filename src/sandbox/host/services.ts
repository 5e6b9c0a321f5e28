import type { EngineLink } from './engine-link.ts';

/**
 * Something that the engine can ask the host for. It is called once for each connection, and talks over `port`, which
 * the caller closes. It gives a function that is called when the engine disconnects or is lost. If it dies later, it
 * calls `fail`. What it throws reaches the user as the reason why the command cannot run.
 */
export type Service = (port: MessagePort, fail: (cause: string) => void) => Promise<() => void> | (() => void);

export class Services {
  readonly #providers = new Map<string, Service>();
  readonly #open = new Map<number, Promise<() => void>>();

  provide(name: string, service: Service): void {
    this.#providers.set(name, service);
  }

  /** Offers what another sandbox offers under that name. */
  share(name: string, from: Services): void {
    const service = from.#providers.get(name);
    if (service) this.provide(name, service);
  }

  connect(link: EngineLink, id: number, name: string): void {
    const { port1, port2 } = new MessageChannel();
    const fail = (cause: string): void => link.notify('failConnection', id, cause);
    const start = async (): Promise<() => void> => {
      try {
        const service = this.#providers.get(name);
        if (!service) throw new Error(`${name} is not available here`);
        const stop = await service(port1, fail);
        link.notify('acceptConnection', id, port2);
        return () => {
          stop();
          port1.close();
        };
      } catch (error) {
        fail(error instanceof Error ? error.message : String(error));
        return () => port1.close();
      }
    };
    this.#open.set(id, start());
  }

  disconnect(id: number): void {
    void this.#open.get(id)?.then((stop) => stop());
    this.#open.delete(id);
  }

  disconnectAll(): void {
    for (const id of this.#open.keys()) this.disconnect(id);
  }
}
