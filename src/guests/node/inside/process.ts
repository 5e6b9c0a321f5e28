import EventEmitter from 'events/events.js';
import { NODE_VERSION } from '../protocol.ts';
import { codedError, hasMissedFeature, withMissing } from './errors.ts';
import { attempt } from './fs/calls.ts';
import { nextTick } from './loop.ts';
import { sys } from './natives.ts';
import { define } from './properties.ts';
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

/** `onChange` is called with each new value of TZ. */
export const timeZone = { onChange(_name: string): void {} };

/** `process.env`. As in Node, each value that is assigned becomes a string. */
const env: Record<string, string | undefined> = new Proxy(
  {},
  {
    set(target, name, value) {
      if (name === 'TZ') timeZone.onChange(String(value));
      return Reflect.set(target, name, String(value));
    },
    deleteProperty(target, name) {
      if (name === 'TZ') timeZone.onChange('');
      return Reflect.deleteProperty(target, name);
    },
  },
);

interface WarningOptions {
  readonly type?: string;
  readonly code?: string;
  readonly detail?: string;
}

function emitWarning(given: string | Error, second?: string | WarningOptions, third?: unknown): void {
  const options = typeof second === 'object' ? second : { type: second, code: third };
  const { type, code, detail }: Partial<Record<keyof WarningOptions, unknown>> = options ?? {};
  const name = typeof type === 'string' ? type : 'Warning';
  const fields = { name, ...(typeof code === 'string' && { code }), ...(typeof detail === 'string' && { detail }) };
  const warning = typeof given === 'string' ? Object.assign(new Error(given), fields) : given;
  if (warning.name !== 'DeprecationWarning' || !process.noDeprecation) nextTick(() => process.emit('warning', warning));
}

function printWarning({ name, message, code, detail }: Error & WarningOptions): void {
  if (process.execArgv.includes('--no-warnings') || env.NODE_NO_WARNINGS === '1') return;
  sys(
    'write',
    2,
    `(node:${process.pid}) ${code ? `[${code}] ` : ''}${name}: ${message}\n${detail ? `${detail}\n` : ''}`,
  );
}

/** Gives zeros. A worker cannot learn how much memory it uses, and many tools would fail if this threw. */
const memoryUsage = Object.assign(() => ({ rss: 0, heapTotal: 0, heapUsed: 0, external: 0, arrayBuffers: 0 }), {
  rss: (): number => 0,
});

const members = {
  title: 'node',
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, v8: '11.3.244.8-node.26', modules: '115', uv: '1.46.0', napi: '9' },
  release: { name: 'node', lts: 'Iron' },
  features: { inspector: false, debug: false, uv: true, ipv6: true, tls: false, require_module: true },
  config: { target_defaults: {}, variables: {} },
  allowedNodeEnvironmentFlags: new Set(['--require', '-r', '--import', '--conditions', '-C', '--no-warnings']),
  noDeprecation: false,
  /** Packages look here for the C library that their native part must suit. There is none. */
  report: { getReport: () => ({ header: {}, sharedObjects: [] }) },
  platform: 'linux',
  arch: 'x64',
  execPath: '/usr/bin/node',
  argv0: 'node',
  argv: [] as string[],
  execArgv: [] as string[],
  env,
  pid: 0,
  ppid: 0,
  exitCode: undefined as number | string | undefined,
  nextTick,
  hrtime: Object.assign(hrtime, { bigint: (): bigint => BigInt(Math.round(elapsedMs() * 1e6)) }),
  uptime: (): number => elapsedMs() / 1000,
  cwd: (): string => sys('cwd'),
  chdir: (path: string): void => attempt('chdir', [path], (directory) => sys('chdir', directory)),
  umask: (mask?: number): number => sys('umask', mask ?? null),
  kill,
  getuid: (): number => 1000,
  geteuid: (): number => 1000,
  getgid: (): number => 1000,
  getegid: (): number => 1000,
  getgroups: (): number[] => [1000],
  memoryUsage,
  /** The time since the start stands for the processor's. */
  cpuUsage: (before = { user: 0 }) => ({ user: Math.round(elapsedMs() * 1000) - before.user, system: 0 }),
  setSourceMapsEnabled(): void {},
  hasUncaughtExceptionCaptureCallback: (): boolean => false,
  abort: (): true => kill(process.pid, 'SIGABRT'),
  reallyExit: (status = 0): void => sys('exit', status & 255),
  emitWarning,
  exit(code?: number | string): void {
    if (!Number.isInteger(Number(code ?? 0)))
      throw codedError('ERR_INVALID_ARG_TYPE', `The "code" argument must be an integer. Received ${code}`, TypeError);
    process.exitCode = code ?? process.exitCode;
    if (!exiting) {
      exiting = true;
      process.emit('exit', Number(process.exitCode ?? 0));
    }
    const status = Number(process.exitCode ?? 0);
    if (status !== 0 && hasMissedFeature) sys('noteUnsupported');
    process.reallyExit(Number.isInteger(status) ? status : 1);
  },
};

export const process: EventEmitter & typeof members = withMissing(
  'process',
  Object.assign(new EventEmitter(), members),
  'binding dlopen resourceUsage setuid setgid setUncaughtExceptionCaptureCallback',
);

define(process, { [Symbol.toStringTag]: 'process' });
process.on('warning', printWarning);
emitSignalsOn(process);
