// `fs.watch` and `fs.watchFile`. They compare the files with what they saw last, whenever any file has changed.
import EventEmitter from 'events/events.js';
import { events } from '../builtins/events.ts';
import { path } from '../builtins/path.ts';
import { timers } from '../builtins/timers.ts';
import { onAbort } from '../errors.ts';
import { nextTick } from '../loop.ts';
import { sys } from '../natives.ts';
import { attempt, constants, type PathLike, pathOf } from './calls.ts';
import { Stats } from './stats.ts';

type Facts = NonNullable<ReturnType<typeof find>>;
type Listener = (...args: unknown[]) => void;

interface Options {
  readonly persistent?: boolean;
  readonly recursive?: boolean;
  readonly signal?: AbortSignal;
}

const POLL_MS = 25;
const NO_FILE = {
  ino: 0,
  mode: 0,
  nlink: 0,
  uid: 0,
  gid: 0,
  size: 0,
  atimeMs: 0,
  mtimeMs: 0,
  ctimeMs: 0,
  birthtimeMs: 0,
};

const find = (file: string, follow = false) => sys('find', file, follow);
const isDirectory = (facts: Facts | undefined): boolean =>
  ((facts?.mode ?? 0) & constants.S_IFMT) === constants.S_IFDIR;

const differs = (before: Facts, after: Facts): boolean =>
  before.size !== after.size || before.mode !== after.mode || before.mtimeMs !== after.mtimeMs;

const watchers = new Set<Watcher>();
let seenVersion = -1;
let poller: ReturnType<typeof timers.setInterval> | undefined;

function poll(): void {
  if (seenVersion === sys('filesVersion')) return;
  seenVersion = sys('filesVersion');
  for (const watcher of watchers) watcher._look();
}

/** One timer serves all watchers, and keeps the program alive if any of them does. */
function renewPoller(): void {
  if (watchers.size === 0) poller?.close();
  poller = watchers.size === 0 ? undefined : (poller ?? timers.setInterval(poll, POLL_MS));
  if ([...watchers].some(({ _holdsProcess }) => _holdsProcess)) poller?.ref();
  else poller?.unref();
}

class Watcher extends EventEmitter {
  _holdsProcess: boolean;
  readonly _look: () => void;

  constructor(look: () => void, { persistent = true, signal }: Options) {
    super();
    this._look = look;
    this._holdsProcess = persistent;
    watchers.add(this);
    renewPoller();
    onAbort(signal, () => this.close());
  }

  close(): void {
    if (watchers.delete(this)) nextTick(() => this.emit('close'));
    renewPoller();
  }

  ref(): this {
    this._holdsProcess = true;
    renewPoller();
    return this;
  }

  unref(): this {
    this._holdsProcess = false;
    renewPoller();
    return this;
  }
}

/** The facts of a watched file by its name, or of a watched directory's entries by their relative paths. */
function survey(root: string, recursive: boolean): Map<string, Facts> {
  const own = find(root, true);
  if (!own || !isDirectory(own)) return new Map(own && [[path.basename(root), own]]);
  const found = new Map<string, Facts>();
  const directories = [''];
  for (const below of directories) {
    for (const [name] of sys('scandir', `${root}/${below}`)) {
      const facts = find(`${root}/${below}${name}`);
      if (facts) found.set(below + name, facts);
      if (recursive && isDirectory(facts)) directories.push(`${below}${name}/`);
    }
  }
  return found;
}

/** Sorts out `(options?, listener?)`. */
const settingsOf = (args: unknown[]): [Options, Listener | undefined] => [
  args.find((arg) => typeof arg === 'object') ?? {},
  args.find((arg) => typeof arg === 'function') as Listener | undefined,
];

export function watch(target: PathLike, ...args: unknown[]): Watcher {
  const [options, listener] = settingsOf(args);
  const root = attempt('watch', [target], (file) => sys('realpath', file));
  let known = survey(root, options.recursive === true);
  const watcher: Watcher = new Watcher(() => {
    const before = known;
    known = survey(root, options.recursive === true);
    for (const name of new Set([...before.keys(), ...known.keys()])) {
      const [old, now] = [before.get(name), known.get(name)];
      if (!old || !now) watcher.emit('change', 'rename', name);
      if (now && !isDirectory(now) && (old ? differs(old, now) : now.size > 0)) watcher.emit('change', 'change', name);
    }
  }, options);
  return listener ? watcher.on('change', listener) : watcher;
}

export async function* watchAsIterator(target: PathLike, options: Options = {}): AsyncGenerator<object> {
  const watcher = watch(target, { ...options, signal: undefined });
  try {
    for await (const [eventType, filename] of events.on(watcher, 'change', options)) yield { eventType, filename };
  } finally {
    watcher.close();
  }
}

const fileWatchers = new Map<string, Watcher>();

export function watchFile(target: PathLike, ...args: unknown[]): Watcher {
  const [options, listener] = settingsOf(args);
  const file = path.resolve(pathOf(target));
  let known = find(file, true) ?? NO_FILE;
  const watcher: Watcher =
    fileWatchers.get(file) ??
    new Watcher(() => {
      const before = known;
      known = find(file, true) ?? NO_FILE;
      if (differs(before, known)) watcher.emit('change', new Stats(known), new Stats(before));
    }, options);
  fileWatchers.set(file, watcher);
  return watcher.on('change', listener as Listener);
}

export function unwatchFile(target: PathLike, listener?: Listener): void {
  const file = path.resolve(pathOf(target));
  const watcher = fileWatchers.get(file);
  if (listener) watcher?.off('change', listener);
  if (listener && watcher?.listenerCount('change')) return;
  watcher?.close();
  fileWatchers.delete(file);
}
