import { withMissing } from '../errors.ts';
import { process } from '../process.ts';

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
    cpus: () => [{ model: 'QuickJS', speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
    networkInterfaces: () => ({}),
  },
  'totalmem freemem loadavg uptime release version',
);
