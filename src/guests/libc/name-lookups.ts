// The C library's functions that look up host names, which Emscripten leaves to JavaScript.
import { isLoopback } from '../../kernel/net/rules.ts';
import { parsePort } from '../../kernel/net/socket.ts';
import { FAMILY, type HostNames, STREAM, TCP } from './host-names.ts';
import type { ProgramMemory } from './memory.ts';
import type { Imports } from './program.ts';

const HINT = { passive: 0x1, numericHost: 0x4 };
const [NUMERIC_NAME, NAME_REQUIRED] = [0x1, 0x8];
const LOOKUP_ERROR = { noName: -2, service: -8 };

/** `allocate` is the program's `malloc`. */
export function lookupImports(memory: ProgramMemory, names: HostNames, allocate: (size: number) => number): Imports {
  /** Gives a list of exactly one address. */
  function getaddrinfo(name: number, service: number, hints: number, result: number): number {
    const [flags = 0, wantedFamily, type] = hints ? memory.words.subarray(hints >> 2) : [];
    const defaultHost = flags & HINT.passive ? '0.0.0.0' : 'localhost';
    const host = name ? memory.text(name) : defaultHost;
    const isIpv6 = host.includes(':');
    const isNumeric = isIpv6 || names.addressOf(host) === host;
    if (host === '' || (isIpv6 && !isLoopback(host)) || (flags & HINT.numericHost && !isNumeric))
      return LOOKUP_ERROR.noName;
    const family = wantedFamily || (isIpv6 ? FAMILY.inet6 : FAMILY.inet);
    if (family === FAMILY.inet6 && !isLoopback(host)) return LOOKUP_ERROR.noName;
    let port: number;
    try {
      port = service ? parsePort(memory.text(service)) : 0;
    } catch {
      return LOOKUP_ERROR.service;
    }
    const bytes = names.encode(family, { host, port });
    const [address, info] = [allocate(bytes.length), allocate(32)];
    memory.bytes.set(bytes, address);
    memory.words.set([0, family, type || STREAM, TCP, bytes.length, address, 0, 0], info >> 2);
    memory.words[result >> 2] = info;
    return 0;
  }

  function getnameinfo(
    at: number,
    _size: number,
    name: number,
    nameSize: number,
    service: number,
    _serviceSize: number,
    flags: number,
  ): number {
    const { host, port } = names.read(memory, at);
    const numeric = host.includes(':') ? host : names.addressOf(host);
    const hostName = /^(127\.0\.0\.1|::1)$/.test(host) ? 'localhost' : host;
    const text = flags & NUMERIC_NAME ? numeric : hostName;
    if ((flags & NAME_REQUIRED && text === numeric) || text.length >= nameSize) return LOOKUP_ERROR.noName;
    if (name) memory.setText(name, text);
    if (service) memory.setText(service, String(port));
    return 0;
  }

  return {
    getaddrinfo,
    getnameinfo,
    getprotobyname: () => 0,
    _emscripten_lookup_name: (name: number) =>
      names
        .addressOf(memory.text(name))
        .split('.')
        .reduceRight((sum, part) => sum * 256 + Number(part), 0),
  };
}
