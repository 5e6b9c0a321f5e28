// Names and addresses. There is no DNS: an outside name gets a made-up address, which `connect` turns back into it.
import { SystemError } from '../../fs/errors.ts';
import { isLoopback } from '../../kernel/net/rules.ts';
import type { SocketAddress } from '../../kernel/net/socket.ts';
import type { ProgramMemory } from './memory.ts';

export const FAMILY = { inet: 2, inet6: 10 };
/** SOCK_STREAM and IPPROTO_TCP: the only type of socket, and the only protocol. */
export const [STREAM, TCP] = [1, 6];
const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;

export class HostNames {
  readonly #names: string[] = [];

  /** The IPv4 address of a host. Made-up ones come from 198.18.0.0/16, which is reserved for tests. */
  addressOf(host: string): string {
    if (IPV4.test(host)) return host;
    if (isLoopback(host)) return host === '::' ? '0.0.0.0' : '127.0.0.1';
    if (!this.#names.includes(host)) this.#names.push(host);
    const index = this.#names.indexOf(host) + 1;
    return `198.18.${index >> 8}.${index & 255}`;
  }

  nameOf(address: string): string {
    const [, high, low] = /^198\.18\.(\d+)\.(\d+)$/.exec(address) ?? [];
    return this.#names[Number(high) * 256 + Number(low) - 1] ?? address;
  }

  /** Reads a `sockaddr`. */
  read({ bytes }: ProgramMemory, at: number): SocketAddress {
    const port = bytes[at + 2] * 256 + bytes[at + 3];
    if (bytes[at] === FAMILY.inet) return { host: this.nameOf(bytes.subarray(at + 4, at + 8).join('.')), port };
    if (bytes[at] !== FAMILY.inet6)
      throw new SystemError(
        'EAFNOSUPPORT',
        undefined,
        'this sandbox has no sockets with paths: use a port on localhost',
      );
    const groups = Array.from({ length: 8 }, (_, i) =>
      (bytes[at + 8 + i * 2] * 256 + bytes[at + 9 + i * 2]).toString(16),
    );
    const { hostname } = new URL(`http://[${groups.join(':')}]`);
    return { host: isLoopback(hostname) ? hostname.slice(1, -1) : hostname, port };
  }

  /** The bytes of a `sockaddr`. IPv6 has only the sandbox's own addresses. */
  encode(family: number, { host, port }: SocketAddress): Uint8Array {
    const head = [family, 0, port >> 8, port & 255];
    const address = this.addressOf(host).split('.').map(Number);
    if (family === FAMILY.inet) return Uint8Array.of(...head, ...address, ...Array(8).fill(0));
    return Uint8Array.of(...head, ...Array(19).fill(0), Number(address[0] !== 0), 0, 0, 0, 0);
  }
}
