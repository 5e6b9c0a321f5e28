import { createServer } from 'node:http';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { createKernel, runCommand } from '../../support/kernel.ts';

let requests;
let site;
let other;
const servers = [];

async function serve() {
  const server = createServer(async (request, response) => {
    const blocks = [];
    for await (const block of request) blocks.push(block);
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: Buffer.concat(blocks).toString() });
    const { pathname, searchParams } = new URL(url, site);
    if (pathname.endsWith('/slow')) return response.write('start');
    if (pathname.endsWith('/loop')) response.writeHead(302, { location: url });
    else if (searchParams.has('to')) response.writeHead(302, { location: searchParams.get('to') });
    else response.writeHead(Number(searchParams.get('status') ?? 200), { 'content-type': 'text/plain' });
    response.end(pathname.endsWith('.bin') ? Buffer.from([0, 255, 13, 10]) : 'hello\n');
  });
  servers.push(server);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return `http://127.0.0.1:${server.address().port}`;
}

beforeAll(async () => {
  site = await serve();
  other = await serve();
});
beforeEach(() => {
  requests = [];
});
afterEach(() => vi.restoreAllMocks());
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

const run = (argv, { allow = [`${site}/ok`], methods, files } = {}) =>
  runCommand(argv, { kernel: createKernel({ network: { allow, methods } }), files });

test.each([
  ['curl', '-s', 6],
  ['wget', '-q', 4],
])('%s says that the network is off, even with %s', async (name, quiet, exitCode) => {
  expect(await runCommand([name, quiet, 'http://example.invalid/'])).toMatchObject({
    exitCode,
    stderr: expect.stringContaining('the network is off'),
  });
  expect(requests).toEqual([]);
});

test.each(['/', '/okay', '/ok/../x', '/ok/%2e%2e/x', '/ok/..%2fx', '/ok/..;/x', '/ok\\..\\x'])(
  '%s lies outside the prefix /ok',
  async (path) => {
    expect(await run(['curl', site + path])).toMatchObject({
      exitCode: 7,
      stderr: expect.stringContaining('not among'),
    });
    expect(requests).toEqual([]);
  },
);

test('an origin must match as a whole', async () => {
  expect((await run(['curl', site], { allow: [site.slice(0, -1)] })).exitCode).toBe(7);
  expect((await run(['curl', `${site}@${other.slice(7)}/`], { allow: [site] })).exitCode).toBe(7);
  expect(requests).toEqual([]);
});

test.each([
  ['-d', 'x'],
  ['-X', 'DELETE'],
  ['-H', 'X-HTTP-Method-Override: DELETE'],
])('only GET and HEAD pass by default: %s %s', async (...args) => {
  expect(await run(['curl', ...args, `${site}/ok`])).toMatchObject({
    exitCode: 7,
    stderr: expect.stringContaining('GET, HEAD'),
  });
  expect(requests).toEqual([]);
});

test('a redirect is followed only within the list', async () => {
  const inside = await run(['curl', '-L', '-w', '%{http_code} %{num_redirects}', `${site}/ok?to=/ok/b`]);
  expect(inside.stdout).toBe('hello\n200 1');
  expect((await run(['curl', '-L', `${site}/ok?to=/secret`])).exitCode).toBe(7);
  expect((await run(['wget', `${site}/ok?to=${other}/ok`])).exitCode).toBe(4);
  expect(requests.map(({ url }) => url.split('?')[0])).toEqual(['/ok', '/ok/b', '/ok', '/ok']);
  expect((await run(['curl', '-L', '--max-redirs', '3', `${site}/ok/loop`])).exitCode).toBe(47);
});

test('a password does not follow a redirect to another origin', async () => {
  await run(['curl', '-L', '-u', 'a:b', `${site}/?to=${other}/`], { allow: [site, other] });
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(['Basic YTpi', undefined]);
});

test("a browser's hidden redirect is an error, and its cookies stay at home", async () => {
  const fetch = vi.spyOn(globalThis, 'fetch').mockResolvedValue({ type: 'opaqueredirect' });
  expect(await run(['curl', '-L', `${site}/ok`])).toMatchObject({
    exitCode: 7,
    stderr: expect.stringContaining('hides where to'),
  });
  expect(fetch.mock.calls.map(([, init]) => init)).toMatchObject([{ credentials: 'omit', redirect: 'manual' }]);
});

test.each([
  [['-d', 'a=1', '-d', '@f'], { method: 'POST', body: 'a=1&xy' }],
  [['--data-binary', '@f'], { body: 'x\r\ny\n' }],
  [['--json', '{"é":1}'], { body: '{"é":1}', headers: { 'content-type': 'application/json' } }],
  [['-G', '--data-urlencode', 'q=a b&é'], { method: 'GET', url: '/ok/?q=a+b%26%C3%A9' }],
  [['-T', 'f'], { method: 'PUT', url: '/ok/f', body: 'x\r\ny\n' }],
  [['-F', 'up=@f'], { body: expect.stringMatching(/name="up"; filename="f".*\r\n\r\nx\r\ny\n\r\n--/s) }],
])('curl %j sends its data', async (args, request) => {
  await run(['curl', ...args, `${site}/ok/`], { methods: ['get', 'post', 'put'], files: { f: 'x\r\ny\n' } });
  expect(requests).toMatchObject([request]);
});

test('an HTTP error fails curl only with -f, and wget always', async () => {
  const url = `${site}/ok?status=404`;
  expect(await run(['curl', url])).toMatchObject({ exitCode: 0, stdout: 'hello\n' });
  expect(await run(['curl', '-fsS', url])).toMatchObject({
    exitCode: 22,
    stdout: '',
    stderr: 'curl: (22) The requested URL returned error: 404\n',
  });
  expect(await run(['wget', '-qO-', url])).toMatchObject({ exitCode: 8, stdout: '' });
});

test('curl prints headers, tries again and gives up in time', async () => {
  expect((await run(['curl', '-I', `${site}/ok`])).stdout).toMatch(
    /^HTTP\/1.1 200 OK\r\n.*content-type: text\/plain\r\n.*\r\n\r\n$/s,
  );
  await run(['curl', '--retry', '2', '--retry-delay', '0.001', `${site}/ok?status=503`]);
  expect(requests).toHaveLength(4);
  expect((await run(['curl', '-m', '0.1', `${site}/ok/slow`])).exitCode).toBe(28);
});

test('downloads keep their bytes, and wget keeps what is there', async () => {
  const bytes = [0, 255, 13, 10];
  expect([...(await run(['curl', '-O', `${site}/ok/a.bin`])).fs.readFile('a.bin')]).toEqual(bytes);
  const { fs } = await run(['wget', '-P', 'd', `${site}/ok/a.bin`, `${site}/ok/x%2fy`], {
    files: { 'd/a.bin': 'old' },
  });
  expect(fs.readdir('d')).toEqual(['a.bin', 'a.bin.1', 'x%2Fy']);
  expect([...fs.readFile('d/a.bin.1')]).toEqual(bytes);
});
