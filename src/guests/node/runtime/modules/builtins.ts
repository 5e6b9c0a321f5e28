import stream from 'readable-stream';
import { StringDecoder } from 'string_decoder/lib/string_decoder.js';
import { assert } from '../builtins/assert.ts';
import { Buffer } from '../builtins/buffer.ts';
import { childProcess } from '../builtins/child-process.ts';
import { console } from '../builtins/console.ts';
import { consumers } from '../builtins/consumers.ts';
import { crypto } from '../builtins/crypto.ts';
import { events } from '../builtins/events.ts';
import { os } from '../builtins/os.ts';
import { path } from '../builtins/path.ts';
import { querystring } from '../builtins/querystring.ts';
import { readline, readlinePromises } from '../builtins/readline.ts';
import { timerPromises, timers } from '../builtins/timers.ts';
import { util } from '../builtins/util.ts';
import { zlib } from '../builtins/zlib.ts';
import { withMissing } from '../errors.ts';
import { fs, fsPromises } from '../fs/index.ts';
import { performance } from '../globals.ts';
import { process } from '../process.ts';
import { atob, btoa } from '../standards/encoding.ts';
import { fileURLToPath, pathToFileURL, URL, URLSearchParams } from '../standards/url.ts';
import { stderr, stdin, stdout } from '../stdio.ts';
import { testModule } from '../test/api.ts';

/** By name, without `node:`. */
export const BUILTINS = new Map<string, unknown>(
  Object.entries({
    assert,
    'assert/strict': assert.strict,
    buffer: { Buffer, atob, btoa },
    child_process: childProcess,
    console,
    crypto,
    events,
    fs,
    'fs/promises': fsPromises,
    os,
    path,
    'path/posix': path,
    perf_hooks: { performance },
    process,
    querystring,
    readline,
    'readline/promises': readlinePromises,
    stream,
    'stream/consumers': consumers,
    'stream/promises': stream.promises,
    string_decoder: { StringDecoder },
    test: testModule,
    timers,
    'timers/promises': timerPromises,
    tty: { isatty: (fd: number) => [stdin, stdout, stderr][fd]?.isTTY === true },
    url: withMissing('url', { URL, URLSearchParams, fileURLToPath, pathToFileURL }, 'parse format resolve'),
    util,
    'util/types': util.types,
    zlib,
  }),
);

/** Node's other modules. */
export const ABSENT = new Set(
  'async_hooks cluster dgram diagnostics_channel dns domain http http2 https inspector net punycode repl tls v8 vm wasi worker_threads'.split(
    ' ',
  ),
);
