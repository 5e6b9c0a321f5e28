// The event loop. The worker calls `step` for one callback at a time, and runs promise jobs in between.
import type { LoopWait } from '../protocol.ts';
import { bound, context } from './async-context.ts';
import { checkType } from './errors.ts';
import { sys } from './natives.ts';

type Callback = () => void;

/** Something outside that a program may be waiting for. */
export interface LoopSource {
  /** Whether the program should stay alive for it. */
  isAwaited(): boolean;
  /** Queues with `defer` what has come. */
  poll(): void;
}

export interface Timer {
  /** When it may fire. */
  due: number;
  /**
   * The key by which timers are sorted. Timers that one callback sets count from the same moment, however slowly it
   * runs.
   */
  order: number;
  hasRef(): boolean;
  fire(): void;
}

export const sources = new Set<LoopSource>();
export const immediates = new Set<Pick<Timer, 'fire' | 'hasRef'>>();
const timers: Timer[] = [];
let ticks: Callback[] = [];
let nextTickIndex = 0;
const completions: Callback[] = [];
let turnStart: number | undefined;
let isWaiting = false;

/**
 * Ends the worker's wait. In a browser, program code can run during that wait, as when WebAssembly has been compiled.
 */
export function wake(): void {
  if (isWaiting) sys('wake');
  isWaiting = false;
}

export function nextTick(callback: (...args: unknown[]) => void, ...args: unknown[]): void {
  checkType(typeof callback === 'function', 'callback', 'function', callback);
  ticks.push(bound(args.length > 0 ? () => callback(...args) : callback));
  wake();
}

/** Calls back in a later turn, as finished input or output does. */
export function defer(callback: Callback): void {
  completions.push(bound(callback));
  wake();
}

/** The form of an operation that takes a callback. The work is done at once; only the answer waits for a later turn. */
export const withCallback =
  (operation: (...args: never[]) => unknown, more: (args: unknown[]) => unknown[] = () => []) =>
  (...args: unknown[]): void => {
    const callback = args.pop();
    checkType(typeof callback === 'function', 'cb', 'function', callback);
    let answer: unknown[];
    try {
      const value = operation(...(args as never[]));
      answer = [null, ...(value === undefined ? [] : [value]), ...more(args)];
    } catch (error) {
      answer = [error];
    }
    defer(() => callback(...answer));
  };

export function startTimer(timer: Timer, ms: number): void {
  const now = sys('now');
  turnStart = turnStart !== undefined && now - turnStart < 50 ? turnStart : now;
  timer.due = now + ms;
  timer.order = turnStart + ms;
  timers.splice(timers.findLastIndex(({ order }) => order <= timer.order) + 1, 0, timer);
  wake();
}

export function stopTimer(timer: Timer): void {
  const index = timers.indexOf(timer);
  if (index >= 0) timers.splice(index, 1);
}

/** Runs the callbacks of `nextTick`, and says whether there were any. */
export function runTicks(): boolean {
  const hadAny = ticks.length > 0;
  while (nextTickIndex < ticks.length) {
    const tick = ticks[nextTickIndex++];
    if (nextTickIndex === ticks.length) [ticks, nextTickIndex] = [[], 0];
    context.current = undefined;
    tick();
  }
  return hadAny;
}

const holdsProcess = (timer: Pick<Timer, 'hasRef'>): boolean => timer.hasRef();

export const isAlive = (): boolean =>
  completions.length > 0 ||
  [...immediates].some(holdsProcess) ||
  timers.some(holdsProcess) ||
  [...sources].some((source) => source.isAwaited());

function* phases(): Generator<Callback | LoopWait> {
  // Node takes long enough to start that a first timer of no length comes before the first immediate.
  if (timers.length > 0 && isAlive()) yield { ms: 2 };
  while (isAlive()) {
    const now = sys('now');
    while (timers.length > 0 && timers[0].due <= now) {
      const timer = timers.shift();
      yield () => timer?.fire();
    }
    for (const source of sources) source.poll();
    yield* completions.splice(0);
    for (const immediate of [...immediates]) if (immediates.delete(immediate)) yield () => immediate.fire();
    for (const source of sources) source.poll();
    if (!isAlive()) return;
    yield { ms: timeToWait() };
  }
}

/** How long the loop may sleep, or `null` for as long as it takes. */
function timeToWait(): number | null {
  if (completions.length + immediates.size > 0) return 0;
  return timers.length > 0 ? Math.max(0, Math.ceil(timers[0].due - sys('now'))) : null;
}

let round: Generator<Callback | LoopWait> | undefined;

/** Runs one callback, or says what to wait for; `idle` where nothing is left. */
export function step(): LoopWait | 'idle' | undefined {
  round ??= phases();
  const { done, value } = round.next();
  turnStart = undefined;
  context.current = undefined;
  isWaiting = typeof value === 'object';
  if (done) {
    round = undefined;
    return 'idle';
  }
  if (typeof value !== 'function') return value;
  value();
  runTicks();
  return undefined;
}
