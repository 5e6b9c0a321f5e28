import EventEmitter from 'events/events.js';

/** The one function that the port lacks. */
function on(emitter: EventEmitter, name: string): AsyncGenerator<unknown[]> {
  const queue: { args: unknown[]; isError: boolean }[] = [];
  let wake = (): void => {};
  const [onEvent, onError] = [false, true].map((isError) => (...args: unknown[]) => {
    queue.push({ args, isError });
    wake();
  });
  emitter.on(name, onEvent).on('error', onError);
  return (async function* () {
    try {
      for (;;) {
        const next = queue.shift();
        if (next?.isError) throw next.args[0];
        if (next) yield next.args;
        else await new Promise<void>((resolve) => (wake = resolve));
      }
    } finally {
      emitter.off(name, onEvent).off('error', onError);
    }
  })();
}

export const events = Object.assign(EventEmitter, { on });
