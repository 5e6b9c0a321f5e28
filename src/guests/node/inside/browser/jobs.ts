// The browser does some work on other threads. The program must stay alive for it, as for any operation.

import { sources, wake } from '../loop.ts';
import { define } from '../properties.ts';

type Method = (this: unknown, ...args: unknown[]) => Promise<unknown>;

export function keepAliveForEngine(): void {
  let running = 0;
  sources.add({ isAwaited: () => running > 0, poll() {} });

  function watch(holder: object, name: string): void {
    const original: Method | undefined = Reflect.get(holder, name);
    if (!original) return;
    define(holder, {
      async [name](...args: unknown[]) {
        running++;
        try {
          return await original.apply(this, args);
        } finally {
          running--;
          wake();
        }
      },
    });
  }

  for (const name of ['compile', 'instantiate']) watch(WebAssembly, name);
  for (const name of ['arrayBuffer', 'bytes', 'text']) watch(Blob.prototype, name);
  // The browser's streaming functions accept only its own `Response`, and would not keep the program alive.
  define(WebAssembly, {
    compileStreaming: async (source: Promise<Response>) => WebAssembly.compile(await (await source).arrayBuffer()),
    instantiateStreaming: async (source: Promise<Response>, imports?: WebAssembly.Imports) =>
      WebAssembly.instantiate(await (await source).arrayBuffer(), imports),
  });
  define(Blob.prototype, {
    stream(this: Blob): ReadableStream<Uint8Array> {
      return new ReadableStream({
        pull: async (controller) => {
          if (this.size > 0) controller.enqueue(new Uint8Array(await this.arrayBuffer()));
          controller.close();
        },
      });
    },
  });
}
