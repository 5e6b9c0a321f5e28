import EventEmitter from 'events/events.js';
import { NODE_VERSION } from '../protocol.ts';
import { codedError, withMissing } from './errors.ts';
import { sys } from './host.ts';
import { nextTick } from './loop.ts';
import { emitSignalsOn, kill } from './signals.ts';

let startedAt = 0;
let exiting = false;

export const resetClock = (): void => {
  startedAt = sys('now');
};

export const elapsedMs = (): number => sys('now') - startedAt;

function hrtime([seconds, nanoseconds]: readonly number[] = [0, 0]): number[] {
  const total = Math.round(elapsedMs() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(total / 1e9), total % 1e9];
}

/** As in Node, whatever is put into it becomes text. */
const env: Record<string, string | undefined> = new Proxy(
  {},
  {
    set(target, name, value) {
      if (name === 'TZ') sys('setZone', String(value));
      return Reflect.set(target, name, String(value));
    },
  },
);

const members = {
  title: 'node',
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION },
  release: { name: 'node' },
  platform: 'linux',
  arch: 'x64',
  execPath: '/usr/bin/node',
  argv0: 'node',
  argv: [] as string[],
  execArgv: [],
  env,
  pid: 0,
  exitCode: undefined as number | string | undefined,
  nextTick,
  hrtime: Object.assign(hrtime, { bigint: (): bigint => BigInt(Math.round(elapsedMs() * 1e6)) }),
  uptime: (): number => elapsedMs() / 1000,
  cwd: (): string => sys('cwd'),
  chdir: (path: string): void => sys('chdir', path),
  umask: (mask?: number): number => sys('umask', mask ?? null),
  kill,
  getuid: (): number => 1000,
  getgid: (): number => 1000,
  emitWarning(warning: string | Error, type: unknown = 'Warning'): void {
    const text = typeof warning === 'string' ? `${typeof type === 'string' ? type : 'Warning'}: ${warning}` : warning;
    sys('write', 2, `(node:${process.pid}) ${text}\n`);
  },
  exit(code?: number | string): void {
    if (!Number.isInteger(Number(code ?? 0)))
      throw codedError('ERR_INVALID_ARG_TYPE', `The "code" argument must be an integer. Received ${code}`, TypeError);
    process.exitCode = code ?? process.exitCode;
    if (!exiting) {
      exiting = true;
      process.emit('exit', Number(process.exitCode ?? 0));
    }
    const status = Number(process.exitCode ?? 0);
    sys('exit', Number.isInteger(status) ? status & 255 : 1);
  },
};

export const process: EventEmitter & typeof members = withMissing(
  'process',
  Object.assign(new EventEmitter(), members),
  'memoryUsage cpuUsage',
);

emitSignalsOn(process);
