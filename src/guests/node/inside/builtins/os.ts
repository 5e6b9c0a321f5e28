import * as constants from 'unenv/node/internal/os/constants';
import { withMissing } from '../errors.ts';
import { elapsedMs, process } from '../process.ts';

/** What a program may plan with. The engine does not tell how much there is. */
const NOMINAL_MEMORY = 2 ** 30;
const LOOPBACK = {
  address: '127.0.0.1',
  netmask: '255.0.0.0',
  family: 'IPv4',
  mac: '00:00:00:00:00:00',
  internal: true,
  cidr: '127.0.0.1/8',
};

const homedir = (): string => process.env.HOME ?? '/home/user';

export const os = withMissing(
  'os',
  {
    EOL: '\n',
    devNull: '/dev/null',
    arch: () => process.arch,
    platform: () => process.platform,
    type: () => 'Linux',
    endianness: () => 'LE',
    hostname: () => 'localhost',
    homedir,
    tmpdir: () => process.env.TMPDIR?.replace(/(?<=.)\/$/, '') || '/tmp',
    userInfo: () => ({ uid: 1000, gid: 1000, username: 'user', homedir: homedir(), shell: '/bin/bash' }),
    availableParallelism: () => 1,
    cpus: () => [{ model: 'tabshell', speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
    networkInterfaces: () => ({ lo: [LOOPBACK] }),
    constants: { ...constants },
    machine: () => 'x86_64',
    release: () => '6.1.0-tabshell',
    version: () => '#1 SMP',
    uptime: () => elapsedMs() / 1000,
    loadavg: () => [0, 0, 0],
    totalmem: () => NOMINAL_MEMORY,
    freemem: () => NOMINAL_MEMORY,
  },
  'getPriority setPriority',
);
