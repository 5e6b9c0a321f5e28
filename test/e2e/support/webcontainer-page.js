// The frame's side of the client's protocol. It passes the work on to the stand-in's server.
import { expose, proxy } from '/comlink.js';

let boot;

let isSilent = false;
window.unanswered = 0;
window.fallSilent = () => {
  isSilent = true;
};

async function call(...request) {
  if (isSilent && request[0] !== 'ports') await new Promise(() => window.unanswered++);
  const body = JSON.stringify([boot?.number, ...request]);
  const { value, error } = await (await fetch('/call', { method: 'POST', body })).json();
  if (error) throw new Error(error);
  return value;
}

const encode = (data) => (typeof data === 'string' ? new TextEncoder().encode(data) : data);
const processes = new Map();
const events = new EventSource('/events');
events.onmessage = ({ data }) => {
  const [id, kind, value] = JSON.parse(data);
  processes.get(id)?.[kind](value);
};

const fs = {
  mkdir: (path, options) => call('mkdir', path, options),
  rm: (path, options) => call('rm', path, options),
  readFile: async (path) => Uint8Array.fromBase64(await call('readFile', path)),
  writeFile: (path, data) => call('writeFile', path, encode(data).toBase64()),
};

async function run({ command, args }, _stdout, _stderr, onOutput) {
  const id = crypto.randomUUID();
  const { promise: onExit, resolve: exit } = Promise.withResolvers();
  // The output is never closed, and may come after the exit.
  processes.set(id, { exit, output: (text) => onOutput(encode(text)) });
  let typed = call('run', id, command, args);
  await typed;
  const write = (text) => {
    typed = typed.then(() => call('write', id, text));
  };
  return proxy({ onExit, write, resize() {}, kill: () => call('kill', id) });
}

function on(event, listener) {
  if (event === 'error') window.failRuntime = (message) => listener({ message });
  let told = [];
  const tell = (port, type) => {
    const url = `http://localhost:${port}/`;
    if (event === 'port') listener(port, type, url);
    else if (type === 'open') listener(port, url);
  };
  const announce = async () => {
    const ports = await call('ports');
    for (const port of ports) if (!told.includes(port)) tell(port, 'open');
    for (const port of told) if (!ports.includes(port)) tell(port, 'close');
    told = ports;
  };
  const timer = event === 'server-ready' || event === 'port' ? setInterval(announce, 100) : undefined;
  return proxy(() => clearInterval(timer));
}

async function build() {
  boot = await call('boot');
  if (document.body.dataset.frame === 'stuck') await new Promise((finishBoot) => Object.assign(window, { finishBoot }));
  return proxy({
    fs: () => proxy(fs),
    previewScript() {},
    runtimeInfo: () => ({ path: '/bin', cwd: boot.workdir }),
    teardown: () => call('teardown'),
    run,
    on,
  });
}

events.onopen = () => {
  const { port1, port2 } = new MessageChannel();
  expose({ build }, port1);
  parent.postMessage({ type: 'init' }, '*', [port2]);
};
