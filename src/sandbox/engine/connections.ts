import type { HostConnection, HostServices } from '../../kernel/host.ts';
import type { EngineEvent } from '../protocol.ts';

interface OpenConnection {
  resolve(connection: HostConnection): void;
  reject(error: Error): void;
  fail?(cause: string): void;
  port?: MessagePort;
}

/** The engine's side of the host's services. */
export class Connections implements HostServices {
  readonly #send: (event: EngineEvent) => void;
  readonly #open = new Map<number, OpenConnection>();
  #nextId = 1;

  constructor(send: (event: EngineEvent) => void) {
    this.#send = send;
  }

  connect(service: string): Promise<HostConnection> {
    return new Promise((resolve, reject) => {
      const id = this.#nextId++;
      this.#open.set(id, { resolve, reject });
      this.#send({ type: 'connect', connection: id, service });
    });
  }

  emit(name: string, detail: unknown): void {
    this.#send({ type: 'notice', name, detail });
  }

  accept(id: number, port: MessagePort): void {
    const connection = this.#open.get(id);
    if (!connection) return;
    connection.port = port;
    const failed = new Promise<string>((resolve) => {
      connection.fail = resolve;
    });
    connection.resolve({ port, failed, close: () => this.#close(id) });
  }

  fail(id: number, cause: string): void {
    const connection = this.#open.get(id);
    if (connection?.fail) connection.fail(cause);
    else connection?.reject(new Error(cause));
    this.#close(id);
  }

  closeAll(): void {
    for (const id of this.#open.keys()) this.#close(id);
  }

  #close(id: number): void {
    this.#open.get(id)?.port?.close();
    if (this.#open.delete(id)) this.#send({ type: 'disconnect', connection: id });
  }
}
