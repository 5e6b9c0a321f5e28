import type { Readable } from 'node:stream';
import { type CodedError, codedError, unavailable } from '../errors.ts';
import { pathOf } from '../fs/calls.ts';
import { sys } from '../natives.ts';
import { process } from '../process.ts';
import { signalName, signalNumber } from '../signals.ts';
import { asBuffer, Buffer, bytesOf } from './buffer.ts';
import { ChildProcess, spawnError } from './child.ts';
import { type ChildOptions, type ChildOutput, decodeOutput, requestOf } from './child-options.ts';

type Callback = (error: Error | null, stdout: ChildOutput, stderr: ChildOutput) => void;

interface Result {
  readonly pid: number;
  readonly status: number | null;
  readonly signal: string | null;
  readonly output: readonly ChildOutput[] | null;
  readonly stdout: ChildOutput;
  readonly stderr: ChildOutput;
  readonly error?: Error;
}

const DEFAULT_MAX_BUFFER = 1024 * 1024;

/** Sorts out `(file, args?, options?, callback?)`. */
function parse(file: string, rest: unknown[]): [string[], ChildOptions, Callback | undefined] {
  const options = rest.find((arg) => typeof arg === 'object' && arg && !Array.isArray(arg)) ?? {};
  return [
    [file, ...(rest.find(Array.isArray) ?? [])],
    options,
    rest.find((arg) => typeof arg === 'function') as Callback,
  ];
}

const commandFailed = (words: string[], stderr: ChildOutput): Error =>
  new Error(`Command failed: ${words.join(' ')}${stderr?.length ? `\n${stderr}` : ''}`);

function runToEnd(words: string[], options: ChildOptions): Result {
  const request = requestOf(words, options);
  const limits = { timeoutMs: options.timeout || undefined, signal: signalNumber(options.killSignal) };
  try {
    const { pid, status, signal, timedOut } = sys('runChild', request, limits, bytesOf(options.input ?? ''));
    const output = request.stdio.map((kind, fd) =>
      fd > 0 && kind === 'pipe' ? decodeOutput(asBuffer(sys('lastChildOutput', fd) as Uint8Array), options) : null,
    );
    const isTooLong = output.some((part) => (part?.length ?? 0) > (options.maxBuffer ?? DEFAULT_MAX_BUFFER));
    return {
      ...(isTooLong && { error: spawnError('spawnSync', request, 'ENOBUFS') }),
      ...(timedOut && { error: spawnError('spawnSync', request, 'ETIMEDOUT') }),
      status: signal ? null : status,
      signal: signal ? signalName(signal) : null,
      output,
      pid,
      stdout: output[1],
      stderr: output[2],
    };
  } catch (thrown) {
    const { code } = thrown as CodedError;
    if (!code) throw thrown;
    if (code === 'ENOSYS') throw unavailable('In this browser or page, running a program synchronously');
    const error = spawnError('spawnSync', request, code);
    return { error, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
  }
}

function runNow(file: string, rest: unknown[], defaults: ChildOptions): ChildOutput {
  const [words, options] = parse(file, rest);
  const result = runToEnd(words, { ...defaults, ...options });
  if (!options.stdio && result.stderr) sys('write', 2, result.stderr);
  const failure = result.error ?? (result.status === 0 ? undefined : commandFailed(words, result.stderr));
  if (failure) throw Object.assign(failure, result);
  return result.stdout;
}

function runCollecting(words: string[], options: ChildOptions, callback: Callback | undefined): ChildProcess {
  const { maxBuffer = DEFAULT_MAX_BUFFER, encoding } = options;
  const child = new ChildProcess(words, { ...options, stdio: 'pipe' });
  let failure: Error | undefined;

  function collect(name: 'stdout' | 'stderr'): () => ChildOutput {
    const output = child[name] as Readable;
    const blocks: Buffer[] = [];
    let size = 0;
    if (encoding && encoding !== 'buffer') output.setEncoding(encoding);
    output.on('data', (data: string | Buffer) => {
      blocks.push(asBuffer(bytesOf(data, output.readableEncoding ?? undefined)));
      size += blocks[blocks.length - 1].length;
      if (size <= maxBuffer) return;
      failure ??= codedError('ERR_CHILD_PROCESS_STDIO_MAXBUFFER', `${name} maxBuffer length exceeded`, RangeError);
      output.destroy();
      child.kill(options.killSignal);
    });
    return () => decodeOutput(Buffer.concat(blocks, Math.min(size, maxBuffer)), options);
  }

  const collected = [collect('stdout'), collect('stderr')];
  child.on('error', (error) => {
    failure ??= error;
  });
  // The child's own children may hold the pipes open long after it was killed.
  child.on('exit', () => {
    if (!child.killed) return;
    child.stdout?.destroy();
    child.stderr?.destroy();
  });
  child.on('close', (code, signal) => {
    const [stdout, stderr] = collected.map((take) => take());
    if (!failure && code !== 0)
      failure = Object.assign(commandFailed(words, stderr), { code, killed: child.killed, signal });
    callback?.(failure ? Object.assign(failure, { cmd: words.join(' ') }) : null, stdout, stderr);
  });
  return child;
}

function runLater(defaults: ChildOptions) {
  function execute(file: string, ...rest: unknown[]): ChildProcess {
    const [words, options, callback] = parse(file, rest);
    return runCollecting(words, { encoding: 'utf8', ...defaults, ...options }, callback);
  }
  function promised(file: string, ...rest: unknown[]): Promise<unknown> {
    let child: ChildProcess | undefined;
    const promise = new Promise((resolve, reject) => {
      const settle: Callback = (error, stdout, stderr) =>
        error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
      child = execute(file, ...rest, settle);
    });
    return Object.assign(promise, { child });
  }
  return Object.assign(execute, { [Symbol.for('nodejs.util.promisify.custom')]: promised });
}

function fork(file: string | URL, ...rest: unknown[]): ChildProcess {
  const [words, given] = parse(pathOf(file), rest);
  const options = given as ChildOptions & { silent?: boolean; execPath?: string; execArgv?: string[] };
  const { silent, execPath = process.execPath, stdio = silent ? 'pipe' : 'inherit' } = options;
  // A child that got `-e` too would run its parent's code.
  const inherited = process.execArgv.filter(
    (arg, index, all) => ![arg, all[index - 1]].some((word) => /^(-[ep]|-pe|--eval|--print)$/.test(word)),
  );
  const all = typeof stdio === 'string' ? [stdio, stdio, stdio, 'ipc'] : stdio;
  return new ChildProcess([execPath, ...(options.execArgv ?? inherited), ...words], {
    ...options,
    shell: false,
    stdio: all,
  });
}

export const childProcess = {
  fork,
  ChildProcess,
  exec: runLater({ shell: true }),
  execFile: runLater({}),
  execSync: (command: string, ...rest: unknown[]) => runNow(command, rest, { shell: true }),
  execFileSync: (file: string, ...rest: unknown[]) => runNow(file, rest, {}),
  spawn(file: string, ...rest: unknown[]): ChildProcess {
    const [words, options] = parse(file, rest);
    return new ChildProcess(words, options);
  },
  spawnSync(file: string, ...rest: unknown[]): Result {
    const [words, options] = parse(file, rest);
    return runToEnd(words, options);
  },
};
