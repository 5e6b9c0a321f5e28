import { defineCommand, type Process, UsageError } from '../../kernel/index.ts';
import { Socket, type SocketAddress } from '../../kernel/net/socket.ts';
import { joinLines } from '../../text/lines.ts';
import { NO_EFFECT } from './http.ts';

const BACKLOG = 4096;
const PORT_FILTER = /^\(? ?([sd])port (?:=|==|eq)? ?:?(\d+) ?\)?$/;

/** Each socket that a process has open, and who has it. */
function findSockets({ kernel }: Process): Map<Socket, string[]> {
  const sockets = new Map<Socket, string[]>([...kernel.ports.values()].map((socket) => [socket, []]));
  for (const { title, pid, fds } of kernel.processes.values()) {
    for (const [fd, file] of fds.entries())
      if (file instanceof Socket) sockets.set(file, [`("${title}",pid=${pid},fd=${fd})`, ...(sockets.get(file) ?? [])]);
  }
  return sockets;
}

function spell(address: SocketAddress | undefined): [host: string, port: string] {
  const host = address?.host.replace(/^localhost$/, '127.0.0.1') || '0.0.0.0';
  return [/^[^[].*:|^:/.test(host) ? `[${host}]` : host, String(address?.port ?? '*')];
}

/** Hosts are aligned to the right, so that their ports follow at once. */
function layOut(rows: readonly string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) => {
    const cells = row.map((cell, column) =>
      column === 4 || column === 6 ? cell.padStart(widths[column]) : cell.padEnd(widths[column]),
    );
    const [netid, state, received, sent, host, port, peerHost, peerPort, users] = cells;
    return `${netid}${state} ${received} ${sent} ${host}:${port} ${peerHost}:${peerPort} ${users}`.trimEnd();
  });
}

export const ss = defineCommand({
  name: 'ss',
  summary: "List the sandbox's TCP sockets.",
  usage: '[OPTION]... [{sport | dport} = :PORT]',
  options: {
    listening: { short: 'l', help: 'list the sockets that listen, not the connections' },
    all: { short: 'a', help: 'list both' },
    tcp: { short: 't', help: 'list TCP sockets' },
    udp: { short: 'u', help: 'list UDP sockets, of which there are none' },
    processes: { short: 'p', help: 'show the processes that have each socket open' },
    noHeader: { short: 'H', help: 'leave out the header' },
    numeric: { short: 'n4', help: NO_EFFECT },
  },
  missing: ['-x', '-s', '-K', 'other filters'],
  *run(proc, { listening, all, tcp, udp, processes, noHeader }, filter) {
    const [, side, port] = PORT_FILTER.exec(filter.join(' ')) ?? [];
    if (filter.length > 0 && !side) throw new UsageError(`the only filters are 'sport = :PORT' and 'dport = :PORT'`);
    const netid = (text: string): string => (tcp === udp ? `${text} ` : '');
    const rows = [...(udp && !tcp ? [] : findSockets(proc))]
      .filter(([{ backlog, peer }]) => (backlog ? listening || all : peer && (all || !listening)))
      .filter(([{ local, peer }]) => !side || (side === 's' ? local : peer)?.port === Number(port))
      .map(([{ backlog, local, peer }, users]) => [
        netid('tcp'),
        ...(backlog ? ['LISTEN', String(backlog.length), String(BACKLOG)] : ['ESTAB', '0', '0']),
        ...spell(local),
        ...spell(peer),
        processes && users.length > 0 ? `users:(${users.join(',')})` : '',
      ]);
    const header = [
      netid('Netid'),
      'State',
      'Recv-Q',
      'Send-Q',
      'Local Address',
      'Port',
      'Peer Address',
      'Port',
      'Process',
    ];
    const table = noHeader ? rows : [header, ...rows];
    if (table.length > 0) proc.stdout.print(joinLines(layOut(table)));
  },
});
