// The argument types of each system call. JavaScript in a frame can send any message, so the kernel checks every call.
import { SystemError } from '../../fs/errors.ts';
import type { CallName } from './table.ts';

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === 'string';
const flag: Check = (value) => value === undefined || typeof value === 'boolean';
const whole: Check = Number.isSafeInteger;
/** A number that may be a fraction, or infinite. */
const amount: Check = (value) => typeof value === 'number' && !Number.isNaN(value);
const bytes: Check = (value) => value instanceof Uint8Array;
const absent: Check = (value) => value === undefined;

const either =
  (...checks: Check[]): Check =>
  (value) =>
    checks.some((check) => check(value));
const optional = (check: Check): Check => either(absent, check);
const among =
  (...choices: unknown[]): Check =>
  (value) =>
    choices.includes(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.findIndex((item) => !check(item)) < 0;
const pairOf =
  (first: Check, second: Check): Check =>
  (value) =>
    Array.isArray(value) && first(value[0]) && second(value[1]);
const objectOf =
  (fields: Record<string, Check>): Check =>
  (value) =>
    typeof value === 'object' &&
    value !== null &&
    Object.entries(fields).every(([name, check]) => check(Reflect.get(value, name)));

const lockKind = among('shared', 'exclusive', 'none');
const lockRange = objectOf({ kind: lockKind, start: amount, end: amount });
const address = objectOf({ host: text, port: (port) => whole(port) && Number(port) >= 0 && Number(port) < 2 ** 16 });
const environment: Check = (value) => value instanceof Map && listOf(pairOf(text, text))([...value]);
const launch = { program: text, argv: listOf(text), env: environment };
const childLaunch = { ...launch, cwd: optional(text), umask: optional(whole), group: optional(whole) };
const childPlan = objectOf({ ...childLaunch, stdio: listOf(either(whole, among('pipe', 'ignore'))) });

const ARGUMENTS: Record<CallName, readonly Check[]> = {
  mkdir: [text, whole],
  ensureDirectory: [text, whole],
  mkfifo: [text, whole],
  symlink: [text, text],
  link: [text, text, flag],
  unlink: [text],
  rmdir: [text],
  removeAll: [text],
  rename: [text, text],
  copyFile: [text, text],
  truncate: [text, amount],
  chmod: [text, whole],
  chown: [text, optional(whole), optional(whole), flag],
  utimes: [text, listOf(either(absent, amount, among('now'))), flag],
  chdir: [text],
  stat: [text, flag],
  list: [text],
  listTrees: [listOf(text), whole],
  readlink: [text],
  realpath: [text],
  getcwd: [],
  setUmask: [whole],
  statDisk: [],

  open: [whole, text, objectOf({ mode: optional(whole), neighbours: optional(whole) })],
  openLent: [whole, whole],
  openListed: [whole, whole],
  returnLent: [],
  close: [whole, flag],
  duplicate: [whole, whole],
  pipe: [whole, whole],
  socketPair: [whole, whole],
  fstat: [whole],
  read: [whole, amount, flag],
  unread: [whole, either(bytes, amount)],
  readAt: [whole, amount, amount],
  write: [whole, bytes, flag],
  writeAt: [whole, bytes, amount],
  writeFitting: [whole, bytes, optional(amount)],
  patch: [whole, listOf(pairOf(amount, bytes))],
  confirmWrites: [whole],
  seek: [whole, amount, whole],
  resize: [whole, amount],
  poll: [listOf(pairOf(whole, whole)), amount],
  terminal: [whole, optional(objectOf({ echo: flag, byLine: flag }))],
  catchUp: [],

  lockFile: [whole, lockKind, flag],
  lockRange: [whole, lockRange, flag],
  findLock: [whole, lockRange],

  spawn: [
    objectOf({ ...childLaunch, descriptors: listOf(pairOf(whole, whole)), defaultSignals: optional(listOf(whole)) }),
  ],
  startChild: [childPlan, listOf(whole)],
  runChild: [childPlan, objectOf({ input: optional(bytes), timeoutMs: optional(amount), signal: optional(whole) })],
  nthChild: [whole],
  exec: [objectOf(launch)],
  wait: [whole, flag],
  watchProcess: [whole, whole],
  kill: [whole, whole],
  processIds: [whole],
  setGroup: [whole, whole],
  setSignal: [whole, among('catch', 'ignore', undefined)],
  signalsTaken: [],
  setAlarm: [amount, amount],
  noteUnsupported: [],
  warn: [text],
  exit: [amount],
  crash: [text],

  socket: [whole],
  bind: [whole, address],
  listen: [whole],
  connect: [whole, address],
  openServer: [whole, address],
  openConnection: [whole, address],
  accept: [whole, whole, flag],
  shutDown: [whole, among('read', 'write')],
  socketState: [whole],

  readMounted: [whole, amount, amount],
  updateView: [objectOf({ changed: listOf(whole), serial: whole })],
  readAhead: [whole, among('ready', 'some', 'all')],
  claimRange: [whole, lockRange],
};

/** Throws ENOSYS for an unknown call, and EINVAL for an argument of the wrong type. */
export function checkArguments(name: CallName, args: readonly unknown[]): void {
  if (!Object.hasOwn(ARGUMENTS, name)) throw new SystemError('ENOSYS');
  const checks = ARGUMENTS[name];
  for (let index = 0; index < checks.length; index++) if (!checks[index](args[index])) throw new SystemError('EINVAL');
}
