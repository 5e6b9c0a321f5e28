// The commands that describe the machine. Scripts branch on their answers, so they answer as Linux does.
import { CommandError, defineCommand } from '../../kernel/index.ts';

const HOST_NAME = 'localhost';
const MACHINE = 'x86_64';

const FACTS = [
  ['kernelName', 'Linux'],
  ['nodename', HOST_NAME],
  ['kernelRelease', '6.1.0-tabshell'],
  ['kernelVersion', '#1 tabshell'],
  ['machine', MACHINE],
  ['processor', 'unknown'],
  ['hardwarePlatform', 'unknown'],
  ['operatingSystem', 'GNU/Linux'],
] as const;

export const uname = defineCommand({
  name: 'uname',
  summary: 'Describe the system.',
  usage: '[OPTION]...',
  operands: [0, 0],
  options: {
    all: { short: 'a', help: 'all that is known' },
    kernelName: { short: 's', help: "the kernel's name, as by default" },
    nodename: { short: 'n', help: "the host's name" },
    kernelRelease: { short: 'r', help: "the kernel's release" },
    kernelVersion: { short: 'v', help: "the kernel's version" },
    machine: { short: 'm', help: 'the architecture' },
    processor: { short: 'p', help: 'the processor' },
    hardwarePlatform: { short: 'i', help: 'the platform' },
    operatingSystem: { short: 'o', help: 'the operating system' },
  },
  deviations: ['It says Linux on x86_64, whatever the host is.'],
  *run(proc, flags, _operands, given) {
    const chosen =
      given.length === 0
        ? FACTS.slice(0, 1)
        : FACTS.filter(([key, value]) => (flags.all ? value !== 'unknown' : flags[key]));
    proc.stdout.print(`${chosen.map(([, value]) => value).join(' ')}\n`);
  },
});

export const arch = defineCommand({
  name: 'arch',
  summary: 'Print the architecture, as uname -m does.',
  usage: '',
  operands: [0, 0],
  *run(proc) {
    proc.stdout.print(`${MACHINE}\n`);
  },
});

export const hostname = defineCommand({
  name: 'hostname',
  summary: "Print the host's name.",
  usage: '[OPTION]',
  options: {
    short: { short: 's', help: 'the name up to its first dot' },
    fqdn: { short: 'f', long: ['fqdn', 'long'], help: 'the whole name' },
    ipAddress: { short: 'iI', long: ['ip-address', 'all-ip-addresses'], help: 'the address' },
  },
  *run(proc, { ipAddress }, operands) {
    if (operands.length > 0) throw new CommandError('you must be root to change the host name');
    proc.stdout.print(`${ipAddress ? '127.0.0.1' : HOST_NAME}\n`);
  },
});

export const nproc = defineCommand({
  name: 'nproc',
  summary: 'Print the number of processors. All processes take turns on one.',
  usage: '[OPTION]...',
  operands: [0, 0],
  options: {
    all: { help: 'disregard OMP_NUM_THREADS' },
    ignore: { value: 'N', parse: Number, default: 0, help: 'leave out N, but keep one' },
  },
  *run(proc, { all, ignore }) {
    const count = (!all && Number.parseInt(proc.env.get('OMP_NUM_THREADS') ?? '', 10)) || 1;
    proc.stdout.print(`${Math.max(count - ignore, 1) || 1}\n`);
  },
});
