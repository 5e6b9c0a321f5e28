import { bound } from '../async-context.ts';
import { abortError, checkType, onAbort } from '../errors.ts';
import { immediates, startTimer, stopTimer, type Timer, wake } from '../loop.ts';

type Handler = (...args: unknown[]) => void;

const MAX_MS = 2 ** 31 - 1;
/** The timers whose number has been asked for. */
const numbered = new Map<number, Timeout>();
let nextId = 1;

class Immediate {
  readonly #call: () => void;
  #holds = true;

  constructor(handler: Handler, args: unknown[]) {
    checkType(typeof handler === 'function', 'callback', 'function', handler);
    this.#call = bound(() => handler.apply(this, args));
  }

  fire(): void {
    this.#call();
  }

  hasRef(): boolean {
    return this.#holds;
  }

  ref(): this {
    this.#holds = true;
    return this;
  }

  unref(): this {
    this.#holds = false;
    return this;
  }
}

class Timeout extends Immediate implements Timer {
  due = 0;
  order = 0;
  readonly #id = nextId++;
  readonly #ms: number;
  readonly #repeats: boolean;

  constructor(handler: Handler, ms: unknown, args: unknown[], repeats: boolean) {
    super(handler, args);
    this.#ms = Number(ms) >= 1 && Number(ms) <= MAX_MS ? Number(ms) : 1;
    this.#repeats = repeats;
    startTimer(this, this.#ms);
  }

  override fire(): void {
    if (this.#repeats) startTimer(this, this.#ms);
    else numbered.delete(this.#id);
    super.fire();
  }

  refresh(): this {
    stopTimer(this);
    startTimer(this, this.#ms);
    return this;
  }

  close(): this {
    stopTimer(this);
    numbered.delete(this.#id);
    return this;
  }

  [Symbol.toPrimitive](): number {
    numbered.set(this.#id, this);
    return this.#id;
  }
}

const clear = (timer: unknown): void => void (timer instanceof Timeout ? timer : numbered.get(Number(timer)))?.close();

export const timers = {
  setTimeout: (handler: Handler, ms?: unknown, ...args: unknown[]) => new Timeout(handler, ms, args, false),
  setInterval: (handler: Handler, ms?: unknown, ...args: unknown[]) => new Timeout(handler, ms, args, true),
  setImmediate(handler: Handler, ...args: unknown[]): Immediate {
    const immediate = new Immediate(handler, args);
    immediates.add(immediate);
    wake();
    return immediate;
  },
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: (immediate: Immediate): void => void immediates.delete(immediate),
};

interface WaitOptions {
  readonly signal?: AbortSignal;
  readonly ref?: boolean;
}

const sleep = (ms?: number, value?: unknown, { signal, ref = true }: WaitOptions = {}): Promise<unknown> =>
  new Promise((resolve, reject) => {
    const timer = timers.setTimeout(() => {
      stopListening();
      resolve(value);
    }, ms);
    const stopListening = onAbort(signal, () => {
      timer.close();
      reject(abortError(signal));
    });
    if (!ref) timer.unref();
  });

export const timerPromises = {
  scheduler: {
    wait: (ms: number, options?: WaitOptions): Promise<unknown> => sleep(ms, undefined, options),
    yield: (): Promise<unknown> => new Promise((resolve) => timers.setImmediate(resolve)),
  },
  setTimeout: sleep,
  setImmediate: (value?: unknown): Promise<unknown> => new Promise((resolve) => timers.setImmediate(resolve, value)),
  async *setInterval(ms?: number, value?: unknown, options?: WaitOptions): AsyncGenerator<unknown> {
    for (;;) yield await sleep(ms, value, options);
  },
};

for (const name of ['setTimeout', 'setImmediate'] as const) {
  Object.defineProperty(timers[name], Symbol.for('nodejs.util.promisify.custom'), { value: timerPromises[name] });
}
