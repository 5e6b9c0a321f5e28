// `wasi`, over `fs`. The WebAssembly builds of napi-rs packages need it, and jest's resolver is one.
import { WASI as Polyfill, type SyncWASIOptions } from '@tybys/wasm-util';
import { fs } from '../fs/index.ts';
import { stderr, stdout } from '../stdio.ts';

class WASI extends Polyfill {
  constructor(options: SyncWASIOptions = {}) {
    super({
      returnOnExit: true,
      ...options,
      fs: fs as unknown as SyncWASIOptions['fs'],
      print: (line) => stdout.write(`${line}\n`),
      printErr: (line) => stderr.write(`${line}\n`),
    });
  }
}

export const wasi = { WASI };
