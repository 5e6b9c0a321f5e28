import { RunningCall } from '../sandbox/host/running-call.ts';
import type { Sandbox } from '../sandbox/index.ts';
import { attachTerminal, type Screen } from '../terminal/index.ts';

const { stdin, stdout } = process;
const BROKEN_PIPE = 141;

/** Runs a program on this process's own streams, byte for byte. */
export async function runPiped(sandbox: Sandbox, command: readonly string[], timeoutMs: number): Promise<number> {
  const onBytes = (bytes: Uint8Array, stream: 'stdout' | 'stderr'): Promise<unknown> =>
    new Promise((resolve) => process[stream].write(bytes, resolve));
  const call = new RunningCall(sandbox.host, { command }, { timeoutMs, onBytes, keepsInputOpen: true });
  stdout.on('error', () => call.abort(BROKEN_PIPE));
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.once(name, () => call.signal(name));
  const feed = async (): Promise<void> => {
    for await (const block of stdin) await call.writeInput(new Uint8Array(block));
  };
  // Input that cannot be read, or that outlasts the program, just ends.
  void feed()
    .catch(() => {})
    .then(() => call.writeInput(null))
    .catch(() => {});
  return (await call.result).exitCode;
}

function subscribe(source: NodeJS.EventEmitter, event: string, listener: (data: string) => void): { dispose(): void } {
  source.on(event, listener);
  return { dispose: () => source.off(event, listener) };
}

const screen: Screen = {
  get cols() {
    return stdout.columns || 80;
  },
  get rows() {
    return stdout.rows || 24;
  },
  write: (data, written) => stdout.write(data, () => written?.()),
  onData: (listener) => subscribe(stdin, 'data', listener),
  onResize: (listener) => subscribe(stdout, 'resize', listener),
};

export function runInteractive(sandbox: Sandbox): Promise<number> {
  stdin.setRawMode(true).setEncoding('utf8');
  return new Promise((resolve) => {
    const terminal = attachTerminal(screen, sandbox, {
      onExit(status) {
        terminal.dispose();
        stdin.setRawMode(false);
        stdout.write('\n');
        resolve(status);
      },
    });
  });
}
