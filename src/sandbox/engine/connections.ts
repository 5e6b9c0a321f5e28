import type { HostConnection, HostServices } from '../../kernel/host.ts';
import type { EngineEvent } from '../protocol.ts';

interface Line {
  resolve(connection: HostConnection): void;
  reject(error: Error): void;
  fail?(cause: string): void;
  port?: MessagePort;
}

/** The engine's side of the host's services. */
export class Connections implements HostServices {
  readonly #send: (event: EngineEvent) => void;
  readonly #lines = new Map<number, Line>();
  #nextId = 1;

  constructor(send: (event: EngineEvent) => void) {
    this.#send = send;
  }

  connect(service: string): Promise<HostConnection> {
    return new Promise((resolve, reject) => {
      const connection = this.#nextId++;
      this.#lines.set(connection, { resolve, reject });
      this.#send({ type: 'connect', connection, service });
    });
  }

  emit(name: string, detail: unknown): void {
    this.#send({ type: 'notice', name, detail });
  }

  accept(id: number, port: MessagePort): void {
    const line = this.#lines.get(id);
    if (!line) return;
    line.port = port;
    const failed = new Promise<string>((resolve) => {
      line.fail = resolve;
    });
    line.resolve({ port, failed, close: () => this.#close(id) });
  }

  fail(id: number, cause: string): void {
    const line = this.#lines.get(id);
    if (line?.fail) line.fail(cause);
    else line?.reject(new Error(cause));
    this.#close(id);
  }

  closeAll(): void {
    for (const id of this.#lines.keys()) this.#close(id);
  }

  #close(id: number): void {
    this.#lines.get(id)?.port?.close();
    if (this.#lines.delete(id)) this.#send({ type: 'disconnect', connection: id });
  }
}
