// `events`, from its polyfill, with Node's newer functions added.
import EventEmitter from 'events/events.js';
import { abortError, onAbort, withMissing } from '../errors.ts';

type Source = EventEmitter | EventTarget;
type Listener = (...args: unknown[]) => void;

interface Options {
  readonly signal?: AbortSignal;
  /** Events that end the iteration. */
  readonly close?: readonly string[];
}

/** Listens for several events. Gives the function that stops. */
function listen(source: Source, listeners: Record<string | symbol, Listener>): () => void {
  const names = Reflect.ownKeys(listeners) as string[];
  for (const name of names) {
    if ('on' in source) source.on(name, listeners[name]);
    else source.addEventListener(name, listeners[name]);
  }
  return () => {
    for (const name of names) {
      if ('on' in source) source.removeListener(name, listeners[name]);
      else source.removeEventListener(name, listeners[name]);
    }
  };
}

function once(source: Source, name: string, { signal }: Options = {}): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    const ending =
      (settle: (args: unknown[]) => void): Listener =>
      (...args) => {
        for (const stop of stops) stop();
        settle(args);
      };
    const stops = [
      listen(source, { ...('on' in source && { error: ending(([error]) => reject(error)) }), [name]: ending(resolve) }),
      onAbort(
        signal,
        ending(() => reject(abortError(signal))),
      ),
    ];
  });
}

function on(source: Source, name: string, { signal, close = [] }: Options = {}): AsyncGenerator<unknown[]> {
  const queue: { kind: 'event' | 'error' | 'end'; args: unknown[] }[] = [];
  let wake = (): void => {};
  const queueing =
    (kind: 'event' | 'error' | 'end'): Listener =>
    (...args) => {
      queue.push({ kind, args });
      wake();
    };
  const ends = Object.fromEntries(close.map((event) => [event, queueing('end')]));
  const stops = [
    listen(source, { ...ends, error: queueing('error'), [name]: queueing('event') }),
    onAbort(signal, () => queueing('error')(abortError(signal))),
  ];
  return (async function* () {
    try {
      for (let next = queue.shift(); next?.kind !== 'end'; next = queue.shift()) {
        if (next?.kind === 'error') throw next.args[0];
        if (next) yield next.args;
        else await new Promise<void>((resolve) => (wake = resolve));
      }
    } finally {
      for (const stop of stops) stop();
    }
  })();
}

export const events = withMissing(
  'events',
  Object.assign(EventEmitter, {
    on,
    once,
    getEventListeners: (emitter: EventEmitter, name: string) => emitter.listeners(name),
    getMaxListeners: (source: Source): number => ('on' in source ? source.getMaxListeners() : Infinity),
    /** An `EventTarget` has no limit here. */
    setMaxListeners(count: number, ...sources: Source[]): void {
      if (sources.length === 0) EventEmitter.defaultMaxListeners = count;
      for (const source of sources) if ('on' in source) source.setMaxListeners(count);
    },
    addAbortListener: (signal: AbortSignal, listener: () => void) => ({ [Symbol.dispose]: onAbort(signal, listener) }),
  }),
  'EventEmitterAsyncResource',
);
