// Threads where the engine cannot switch stacks. suspending-threads.cases has those that take turns.
import { expect, test } from 'vitest';
import { openSandbox } from '../../support/sandbox.ts';

const START = 'import concurrent.futures, queue, threading, time\nfrom threading import Thread\nq = queue.Queue(2)\n';

test.skipIf('Suspending' in WebAssembly)('threads give the right result, or end the program and say why', async () => {
  const sandbox = await openSandbox();
  const run = (source) => sandbox.execFile('python3', ['-c', START + source]);
  for (const source of [
    'Thread(target=lambda: [q.put(n) for n in range(9)]).start(); Thread(target=lambda: [q.get() for _ in range(9)]).start()',
    'Thread(target=q.get, daemon=True).start(); time.sleep(0.01); q.put(1)',
    'import _thread; lock = _thread.allocate_lock(); lock.acquire(); lock.acquire()',
  ]) {
    expect(await run(source), source).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('cannot take turns'),
    });
  }

  const works = await run(`import http.server, urllib.request
try: concurrent.futures.ThreadPoolExecutor().submit(time.sleep, 0.5).result(timeout=0)
except TimeoutError: print("timeout")
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
Thread(target=server.serve_forever, daemon=True).start()
print(urllib.request.urlopen(f"http://localhost:{server.server_port}/").status)`);
  expect(works, works.stderr).toMatchObject({ stdout: 'timeout\n200\n', exitCode: 0 });
  const heartbeat =
    'Thread(target=lambda: [time.sleep(0.1) for _ in iter(int, 1)], daemon=True).start(); time.sleep(0.2)';
  expect(await run(`${heartbeat}; print("done")`)).toMatchObject({ output: 'done\n', exitCode: 0 });
});
