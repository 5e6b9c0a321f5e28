import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

const SECRET = 'sk-1234567890abcdef';

async function startOutsideServer() {
  const requests = [];
  const server = createServer((request, response) => {
    const { url, headers } = request;
    requests.push([url, headers.authorization]);
    if (url === '/api/away') response.writeHead(302, { location: '/open' });
    else response.writeHead(200, { 'x-echo': headers.authorization ?? '' });
    // The secret comes back in two pieces.
    response.write(`got ${headers.authorization?.slice(0, 12)}`);
    setTimeout(() => response.end(`${headers.authorization?.slice(12)}\n`), 10);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

test("the host's headers go to their prefix only, and never to a script", async () => {
  const { url, requests } = await startOutsideServer();
  const network = { allow: [url], headers: { [`${url}/api`]: { authorization: `Bearer ${SECRET}` } } };
  const sandbox = await openSandbox({ network });
  const { output } =
    await sandbox.exec(`curl -sv ${url}/api/a; curl -sL ${url}/api/away ${url}/api-admin ${url}/api/..%2fopen
    python3 -c 'import urllib.request as r; a = r.urlopen("${url}/api/b"); print(a.headers, a.read())'; env`);
  expect(requests.filter(([, header]) => header === `Bearer ${SECRET}`).map(([path]) => path)).toEqual([
    '/api/a',
    '/api/away',
    '/api/b',
  ]);
  expect(requests).toHaveLength(6);
  expect(output).toContain(`got Bearer ${'*'.repeat(SECRET.length)}\n`);
  expect(output).not.toMatch(/sk-12|abcdef/);
});

test("the host's own fetch serves every client, and its errors show no secret", async () => {
  const seen = [];
  async function fetch(url, { method, headers, body }) {
    seen.push(`${method} ${url} ${body?.length ?? 0}`);
    if (url.endsWith('/fail')) throw new Error(`bad key ${headers.get('x-api-key')}`);
    return new Response('cached\n');
  }
  const origin = 'http://api.example.invalid';
  const network = {
    allow: [`${origin}/v1`],
    methods: ['GET', 'POST'],
    headers: { [origin]: { 'x-api-key': SECRET } },
    fetch,
  };
  const sandbox = await openSandbox({ network });
  const { stdout, stderr } = await sandbox.exec(`curl -sS ${origin}/v1/a ${origin}/v1/fail
    printf 'GET /v1/b HTTP/1.0\\r\\nHost: other.invalid\\r\\n\\r\\n' | nc api.example.invalid 80 | tail -1
    python3 - <<'P'
import http.client, socket
c = http.client.HTTPConnection("api.example.invalid")
for method, path in ("POST", "/v1/c"), ("GET", "/v1/d"), ("GET", "/v2"):
    c.request(method, path, iter([b"ab", b"c"]) if method == "POST" else None); r = c.getresponse(); print(r.status, r.read().decode(), end="")
try: socket.create_connection(("other.invalid", 80))
except OSError as error: print(error.errno)
P`);
  expect(stdout).toBe(
    `cached\ncached\n200 cached\n200 cached\n403 ${origin}/v2 is not among the URLs that this sandbox allows\n101\n`,
  );
  expect(stderr).toMatch(/bad key \*+\n.*cannot reach other.invalid:80: it is not among/s);
  expect(seen).toEqual(
    ['GET /v1/a 0', 'GET /v1/fail 0', 'GET /v1/b 0', 'POST /v1/c 3', 'GET /v1/d 0'].map((line) =>
      line.replace(' /', ` ${origin}/`),
    ),
  );
});

test('sandbox.fetch streams from a server in the sandbox, whose port comes before an allowed one', async () => {
  const { url, requests } = await startOutsideServer();
  const port = Number(new URL(url).port);
  const sandbox = await openSandbox({ network: { allow: [url] } });
  const events = [];
  sandbox.on('listen', (event) => events.push(event));
  const answer = `printf 'HTTP/1.1 201 Made\\r\\nTransfer-Encoding: chunked\\r\\n\\r\\n3\\r\\none\\r\\n'; cat go; printf '3\\r\\ntwo\\r\\n0\\r\\n\\r\\n'`;
  await sandbox.exec(`mkfifo go; { ${answer}; } | nc -l ${port} > request &`);
  await expect.poll(() => events).toEqual([{ port, open: true }]);
  expect((await sandbox.exec('ss -ltnp')).stdout).toMatch(
    new RegExp(`\\nLISTEN +0 +4096 +0.0.0.0:${port} +0.0.0.0:\\* +users:\\(\\("nc",pid=\\d+`),
  );

  const response = await sandbox.fetch(`${url}/a?b`, { method: 'PUT', body: 'data' });
  expect([response.status, response.statusText]).toEqual([201, 'Made']);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toBe('one');
  await sandbox.exec(': > go');
  expect([(await reader.read()).value, (await reader.read()).done]).toEqual(['two', true]);
  expect(await sandbox.fs.readFile('request', 'utf8')).toMatch(
    /^PUT \/a\?b HTTP\/1.1\r\n.*Content-Length: 4\r\n.*\r\ndata$/s,
  );
  await expect.poll(() => events.at(-1)).toEqual({ port, open: false });
  expect(requests).toEqual([]);
  await expect(sandbox.fetch('http://localhost:3000/')).rejects.toThrow('Connection refused');
});

test('an answer that is cut short, empty or no HTTP is an error', async () => {
  const sandbox = await openSandbox();
  const script = `for answer in 'HTTP/1.1 200 OK\\r\\nContent-Length: 9\\r\\n\\r\\nabc' '' 'hello\\n'; do
    printf "$answer" | nc -lN 9000 >/dev/null & until ss -ltH | grep -q .; do sleep 0.01; done
    curl -so /dev/null localhost:9000; echo $?; wait; done; nc -z localhost 9000; echo $?`;
  expect((await sandbox.exec(script)).output).toBe('18\n52\n8\n1\n');
});
