// Runs one program on pipes, so that its input can end and its two outputs stay apart and byte-exact.
import { Buffer } from 'node:buffer';
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { SHARED_ROOTS } from '../../fs/exchange.ts';
import { FRAMES, HELPERS, KEYS, type LaunchRequest } from '../wire.ts';
import { onKeys, printFrame, root } from './terminal.ts';

/** The program waits once so many frames of its output are not yet written in the sandbox. */
const WINDOW = 64;
/** How long after a program's end its own background processes may keep its outputs open. */
const LINGER_MS = 300;
/** These variables keep the container's own values. */
const MACHINE_VARIABLES = ['PATH', 'HOME', 'SHELL', 'USER', 'OLDPWD', '_'];
const SHARED_PATH = new RegExp(`^((?:-[\\w-]+=)?(?:file://)?)(?=(?:${SHARED_ROOTS.join('|')})(?:/|$))`);

const folder = resolve(process.argv[2]);
const request: LaunchRequest = JSON.parse(readFileSync(`${folder}/request`, 'utf8'));

const translate = (text: string): string => text.replace(SHARED_PATH, (prefix) => prefix + root);

function environment(): NodeJS.ProcessEnv {
  const passed = Object.entries(request.env).filter(([name]) => !MACHINE_VARIABLES.includes(name));
  return {
    ...process.env,
    FORCE_COLOR: undefined,
    ...Object.fromEntries(passed.map(([name, value]) => [name, translate(value)])),
    PATH: `${process.env.PATH}:${root}/workspace/node_modules/.bin`,
    NODE_OPTIONS: `--require ${JSON.stringify(resolve(HELPERS, 'preload.cjs'))} ${request.env.NODE_OPTIONS ?? ''}`,
    TABSHELL_READING: `${folder}/reading`,
  };
}

const args = request.args.map(translate);
// The sandbox has a node script in the place of each installed program. The real one may be of any kind.
const isInstalled =
  request.name === 'node' && resolve(root + request.cwd, args[0] ?? '').includes('/node_modules/.bin/');
const [command, ...rest] = isInstalled && !args[0].startsWith('-') ? args : [request.name, ...args];
const child = spawn(command, rest, { cwd: root + request.cwd, env: environment() });
const outputs = [child.stdout, child.stderr];
let unwritten = 0;
let status: number | undefined;
let finished = false;
let stopping = false;

const watchReading = setInterval(tellReading, 20);

function tellReading(): void {
  if (!existsSync(`${folder}/reading`)) return;
  clearInterval(watchReading);
  printFrame(FRAMES.reading);
}

function finish(): void {
  if (finished) return;
  finished = true;
  tellReading();
  printFrame(FRAMES.exit, Uint8Array.of(status ?? 1));
}

function forward(letter: string, bytes: Uint8Array): void {
  if (finished || stopping) return;
  printFrame(letter, bytes);
  unwritten++;
  if (unwritten >= WINDOW) for (const output of outputs) output.pause();
}

onKeys((key) => {
  if (key === KEYS.input) {
    child.stdin.write(readFileSync(`${folder}/input`), (error) => {
      if (!error) printFrame(FRAMES.room);
    });
  } else if (key === KEYS.endInput) child.stdin.end();
  else if (key === KEYS.written) {
    unwritten--;
    if (unwritten < WINDOW) for (const output of outputs) output.resume();
  } else if (key === KEYS.stop) {
    if (finished) process.exit();
    stopping = true;
    for (const output of outputs) output.resume();
    child.kill();
  }
});

// A program need not read its input.
child.stdin.on('error', () => {});
child.stdout.on('data', (bytes) => forward(FRAMES.stdout, bytes));
child.stderr.on('data', (bytes) => forward(FRAMES.stderr, bytes));
child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
  forward(
    FRAMES.stderr,
    Buffer.from(`${request.name}: ${code === 'ENOENT' ? 'not found in WebContainer' : message}\n`),
  );
  status = code === 'ENOENT' ? 127 : 126;
  finish();
});
child.on('exit', (code, signal) => {
  status = code ?? 128 + (signal ? constants.signals[signal] : 0);
  // Only the page can end what a killed program has started, and it does so while this process lives.
  if (stopping) return;
  let wasIdle = false;
  setInterval(() => {
    if (wasIdle && unwritten === 0) finish();
    wasIdle = unwritten === 0;
  }, LINGER_MS);
});
child.on('close', () => {
  if (!stopping) finish();
});
printFrame(FRAMES.room);
