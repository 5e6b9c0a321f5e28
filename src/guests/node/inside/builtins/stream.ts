// `stream`, from its polyfill, with conversions to and from web streams added.
import type { Duplex, DuplexOptions, Readable, Writable } from 'node:stream';
import polyfill from 'readable-stream';
import { defineLazily } from '../properties.ts';
import { asBuffer } from './buffer.ts';

const readingFrom = (source: ReadableStream): Pick<DuplexOptions, 'read' | 'destroy'> => {
  const reader = source.getReader();
  return {
    read() {
      reader.read().then(
        ({ done, value }) => {
          if (done) this.push(null);
          else this.push(value instanceof Uint8Array && !this.readableObjectMode ? asBuffer(value) : value);
        },
        (error) => this.destroy(error),
      );
    },
    destroy: (error, done) =>
      void reader
        .cancel(error)
        .catch(() => {})
        .then(() => done(error)),
  };
};

function writingTo(sink: WritableStream): Pick<DuplexOptions, 'write' | 'final'> {
  const writer = sink.getWriter();
  return {
    write: (chunk, _encoding, done) => void writer.write(chunk).then(() => done(), done),
    final: (done) => void writer.close().then(() => done(), done),
  };
}

export function readableToWeb(source: Readable): ReadableStream {
  const chunks = source[Symbol.asyncIterator]();
  // An error before the first read is kept for that read.
  source.on('error', () => {});
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else
          controller.enqueue(value instanceof Uint8Array && !source.readableObjectMode ? new Uint8Array(value) : value);
      },
      cancel: () => void source.destroy(),
    },
    { highWaterMark: 0 },
  );
}

function writableToWeb(sink: Writable): WritableStream {
  const finishing = (act: (done: (error?: Error | null) => void) => void): Promise<void> =>
    new Promise((resolve, reject) => act((error) => (error ? reject(error) : resolve())));
  return new WritableStream({
    start: (controller) => void sink.on('error', (error) => controller.error(error)),
    write: (chunk) => finishing((done) => sink.write(chunk, done)),
    close: () => finishing((done) => sink.end(done)),
    abort: (reason) => void sink.destroy(reason),
  });
}

export const duplexToWeb = (both: Duplex): ReadableWritablePair => ({
  readable: readableToWeb(both),
  writable: writableToWeb(both),
});

Object.assign(polyfill.Readable, {
  fromWeb: (source: ReadableStream, options?: object) =>
    new polyfill.Readable({ ...options, ...(readingFrom(source) as object) }),
  toWeb: readableToWeb,
});
Object.assign(polyfill.Writable, {
  fromWeb: (sink: WritableStream, options?: object) =>
    new polyfill.Writable({ ...options, ...(writingTo(sink) as object) }),
  toWeb: writableToWeb,
});
Object.assign(polyfill.Duplex, {
  fromWeb: ({ readable, writable }: ReadableWritablePair, options?: object) =>
    new polyfill.Duplex({ ...options, ...readingFrom(readable), ...writingTo(writable) }),
  toWeb: duplexToWeb,
});

export const stream = polyfill;

export function createWebStreamsModule(): object {
  const names = Object.getOwnPropertyNames(globalThis).filter((name) => /Stream|QueuingStrategy/.test(name));
  const module = {};
  defineLazily(module, Object.fromEntries(names.map((name) => [name, () => Reflect.get(globalThis, name)])), true);
  return module;
}
