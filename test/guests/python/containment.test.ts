import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makePythonFile } from '../../../config/python/plugin.ts';
import { start } from '../../../src/guests/python/guest.ts';
import { GuestProcess } from '../../../src/guests/system/process.ts';
import { openSandbox } from '../../support/sandbox.ts';

/** Imports that lead to the guest's own process in the sandbox. */
const SYSTEM_CALLS =
  /^(__syscall_\w+|fd_\w+|_m(map|sync|unmap)_js|environ_\w+|(proc_)?exit|_abort_js|__assert_fail|_emscripten_(system|log_formatted)|emscripten_log_impl_js)$/;
/** Every other import that does anything. A new one belongs here only once it is known not to reach the host. */
const OTHERS = {
  clocks:
    'clock_res_get clock_time_get emscripten_date_now emscripten_get_now _gmtime_js _localtime_js _mktime_js _timegm_js _tzset_js',
  randomBytes: 'random_get',
  ownMemory: 'emscripten_get_heap_max emscripten_resize_heap _emscripten_get_progname',
  ownFunctions: '__call_sighandler ffi_call_js ffi_closure_alloc_js ffi_closure_free_js ffi_prep_closure_loc_js',
  // A library gets these same imports and no others: see extensions.test.ts.
  libraries: '_dlopen_js _dlsym_js',
  signals: '_Py_CheckEmscriptenSignals_Helper _emscripten_runtime_keepalive_clear',
  madeUpAddresses: 'getaddrinfo getnameinfo _emscripten_lookup_name',
  doNothing: `getprotobyname _maybe_poll_async _maybe_connect_async _maybe_recvfrom_async _maybe_sendto_async _try_fcntl64
    _try_shutdown __hiwire_deduplicate_new _setitimer_js _Py_emscripten_runtime emscripten_debugger
    emscripten_runtime_keepalive_push emscripten_runtime_keepalive_pop`,
};

test("each of Python's imports is a system call, is known to be harmless, or throws", async () => {
  const read = async (name) => readFileSync(await makePythonFile(name));
  const guest = await start({
    wasm: await WebAssembly.compile(await read('python.wasm')),
    library: await read('python-library.bin'),
  });
  const instantiate = vi.spyOn(WebAssembly, 'instantiate').mockRejectedValue(new Error('not run'));
  onTestFinished(() => instantiate.mockRestore());
  const begin = { request: { argv: [] }, env: new Map(), descriptors: new Map(), ignoredSignals: [] };
  await expect(guest.run(new GuestProcess({ canBlock: true }, begin))).rejects.toThrow('not run');

  const imports = Object.values(instantiate.mock.calls[0][1]).flatMap(Object.entries);
  const supplied = imports.filter(([, value]) => typeof value === 'function' && value.name !== 'missing');
  const others = supplied.map(([name]) => name).filter((name) => !SYSTEM_CALLS.test(name));
  expect(others.sort()).toEqual(Object.values(OTHERS).join(' ').split(/\s+/).sort());
  for (const [name, value] of imports) {
    if (value instanceof WebAssembly.Global || supplied.some(([other]) => other === name)) continue;
    expect(value).toThrow(`the program called ${name}, which this sandbox does not have`);
  }
});

test("Python finds neither the host's files, variables, programs nor servers", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'host-'));
  const connections = [];
  const server = createServer((socket) => connections.push(socket.destroy()));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  writeFileSync(join(folder, 'secret'), 'x');
  vi.stubEnv('HOST_SECRET', 'x');
  onTestFinished(() => [server.close(), vi.unstubAllEnvs(), rmSync(folder, { recursive: true })] && undefined);
  const source = `import os, socket
for attempt in 'open("${folder}/secret")', 'os.environ["HOST_SECRET"]', 'import js', 'import pyodide_js', 'os.kill(4000000, 0)', 'socket.create_connection(("127.0.0.1", ${server.address().port}))':
    try: exec(attempt)
    except Exception as error: print(type(error).__name__, flush=True)
os.system("head -1 /etc/os-release")`;
  const { stdout } = await (await openSandbox()).execFile('python3', ['-c', source]);
  expect(stdout).toBe(
    'FileNotFoundError\nKeyError\nModuleNotFoundError\nModuleNotFoundError\nProcessLookupError\nConnectionRefusedError\nNAME="tabshell"\n',
  );
  expect(connections).toEqual([]);
});
