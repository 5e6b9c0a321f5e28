// A stand-in for the hosted half of WebContainer: the page that the real client loads in its frame, and behind it real
// Node processes in a temporary folder. Its terminal has the faults that the hosted one has or may have.
import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import fs from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ISOLATION } from '../../support/static-server.js';

const HEADERS = { ...ISOLATION, 'cross-origin-resource-policy': 'cross-origin' };
const FILES = {
  '/comlink.js': 'node_modules/comlink4.3/dist/esm/comlink.mjs',
  '/page.js': 'test/e2e/support/webcontainer-page.js',
};

/** Stands in for the runtime's own view of sockets. */
const announcer = (mailbox) => `
const { Server } = require('net');
const { listen } = Server.prototype;
Server.prototype.listen = function (...args) {
  this.once('listening', () => require('fs').appendFileSync(${JSON.stringify(mailbox)}, process.pid + ' ' + this.address().port + '\\n'));
  return listen.apply(this, args);
};`;

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** `frame` is `working`, `stuck` (it boots only on `finishBoot()`) or `refused` (no framing). */
export async function startWebContainer(frame = 'working') {
  const folder = await fs.realpath(await fs.mkdtemp(join(tmpdir(), 'tabshell-container-')));
  const ports = join(folder, 'ports');
  await fs.mkdir(join(folder, 'bin'));
  await fs.writeFile(ports, '');
  await fs.writeFile(join(folder, 'announce.cjs'), announcer(ports));
  const wrapper = `#!/bin/sh\nNODE_OPTIONS="$NODE_OPTIONS --require ${folder}/announce.cjs" exec ${process.execPath} "$@"\n`;
  await fs.writeFile(join(folder, 'bin/node'), wrapper, { mode: 0o755 });
  const env = {
    PATH: `${folder}/bin:${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: folder,
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
  const children = new Map();
  const events = new EventEmitter();
  let boots = 0;

  function kill(id) {
    const child = children.get(id);
    if (children.delete(id)) process.kill(-child.pid, 'SIGKILL');
  }

  const workdirOf = (boot) => join(folder, String(boot), 'sandbox');

  /** Each boot has a folder of its own, as a container starts empty and no call of an earlier page can reach it. */
  const callsIn = (workdir) => ({
    async boot() {
      for (const id of children.keys()) kill(id);
      const number = ++boots;
      await fs.mkdir(workdirOf(number), { recursive: true });
      return { number, workdir: workdirOf(number) };
    },
    mkdir: (path, options) => fs.mkdir(join(workdir, path), options),
    rm: (path, options) => fs.rm(join(workdir, path), options),
    readFile: (path) => fs.readFile(join(workdir, path), 'base64'),
    writeFile: (path, base64) => fs.writeFile(join(workdir, path), base64, 'base64'),
    async ports() {
      const servers = [...(await fs.readFile(ports, 'utf8')).matchAll(/(\d+) (\d+)/g)];
      return servers.filter(([, pid]) => isAlive(Number(pid))).map(([, , port]) => Number(port));
    },
    run(id, command, args) {
      const child = spawn(command, args, { cwd: workdir, env, detached: true });
      children.set(id, child);
      child.stdin.on('error', () => {});
      for (const output of [child.stdout, child.stderr]) {
        output.on('data', (bytes) => events.emit('event', [id, 'output', String(bytes).replaceAll('\n', '\r\n')]));
      }
      child.on('exit', (code) => {
        children.delete(id);
        events.emit('event', [id, 'exit', code ?? 143]);
      });
    },
    write(id, text) {
      events.emit('event', [id, 'output', text.replaceAll('\n', '\r\n')]);
      children.get(id)?.stdin.write(text);
    },
    kill,
    teardown() {
      if (workdir === workdirOf(boots)) for (const id of children.keys()) kill(id);
    },
  });

  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    const head = (type, more) => response.writeHead(200, { ...HEADERS, 'content-type': type, ...more });
    if (pathname === '/headless') {
      const script = `<body data-frame="${frame}"><script type="module" src="/page.js"></script>`;
      head('text/html', frame === 'refused' && { 'x-frame-options': 'deny' }).end(script);
    } else if (pathname in FILES) head('text/javascript').end(await fs.readFile(FILES[pathname]));
    else if (pathname === '/events') {
      head('text/event-stream').flushHeaders();
      events.on('event', (event) => response.write(`data: ${JSON.stringify(event)}\n\n`));
    } else if (pathname === '/call') {
      const [boot, name, ...args] = JSON.parse(await buffer(request));
      const reply = await Promise.resolve(callsIn(workdirOf(boot))[name](...args)).then(
        (value) => ({ value }),
        ({ message }) => ({ error: message }),
      );
      head('application/json').end(JSON.stringify(reply));
    } else response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

  return {
    url: `http://localhost:${server.address().port}`,
    boots: () => boots,
    /** Ends the processes, as a crash of the runtime would. */
    crash: () => [...children.keys()].forEach(kill),
    async close() {
      server.close().closeAllConnections();
      for (const id of children.keys()) kill(id);
      await fs.rm(folder, { recursive: true, maxRetries: 3 });
    },
  };
}
