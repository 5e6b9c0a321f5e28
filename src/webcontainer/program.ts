// One program's life in the container, between the engine's process and the launcher.
import type { WebContainer } from '@webcontainer/api';
import type { FromRuntime, ToRuntime } from '../sandbox/engine/runtime/commands.ts';
import type { FileSync } from './file-sync.ts';
import { delay, Helper } from './helper.ts';
import { FRAMES, type Job, KEYS } from './wire.ts';

/** How often files are brought in step while a program runs. */
const SYNC_MS = 300;
/** How long a program has between SIGTERM and its end. */
const GRACE_MS = 500;

export interface Program {
  readonly client: WebContainer;
  readonly files: FileSync;
  /** For the job and its input. */
  readonly folder: string;
  readonly job: Job;
  readonly port: MessagePort;
  readonly signal: AbortSignal;
}

export async function runProgram(program: Program): Promise<void> {
  const { client, files, folder, job, port, signal } = program;
  const send = (message: FromRuntime): void => port.postMessage(message);
  const output: FromRuntime[] = [];
  let status: number | undefined;
  let lastWords: string | undefined;
  let copyFailed = false;
  let wake = (): void => {};

  /** Files go first, so that whoever reads of a file finds it. */
  async function deliver(): Promise<void> {
    const ready = output.splice(0);
    await files.sync();
    ready.forEach(send);
    for (const { message, failed } of signal.aborted ? [] : files.takeNotices()) {
      send({ type: 'notice', message });
      copyFailed ||= failed;
    }
  }

  function onFrame(letter: string, bytes: Uint8Array): void {
    if (letter === FRAMES.room || letter === FRAMES.reading) {
      send({ type: letter === FRAMES.room ? 'room' : 'reading' });
      return;
    }
    if (letter === FRAMES.exit) status = bytes[0];
    else output.push({ type: 'output', stream: letter === FRAMES.stdout ? 'stdout' : 'stderr', bytes });
    wake();
  }

  files.forgetFailures();
  await client.fs.mkdir(folder);
  await Promise.all([client.fs.writeFile(`${folder}/job`, JSON.stringify(job)), deliver()]);
  const launcher = signal.aborted ? undefined : await Helper.start(client, 'launcher.cjs', [folder], onFrame);
  if (!launcher) return client.fs.rm(folder, { recursive: true });
  void launcher.ended.then((text) => {
    lastWords = text;
    wake();
  });
  signal.addEventListener('abort', () => wake());
  port.onmessage = ({ data }: MessageEvent<ToRuntime>) => {
    if (data.type !== 'input') launcher.press(KEYS.written);
    else if (data.bytes.length === 0) launcher.press(KEYS.endInput);
    else {
      const written = client.fs.writeFile(`${folder}/input`, data.bytes);
      written.then(
        () => launcher.press(KEYS.input),
        () => launcher.kill(),
      );
    }
  };

  try {
    while (status === undefined && lastWords === undefined && !signal.aborted) {
      if (output.length === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve;
          setTimeout(resolve, SYNC_MS);
        });
      }
      if (status === undefined) await deliver();
    }
    if (status !== undefined) {
      await deliver();
      send({ type: 'exit', status: status || Number(copyFailed) });
    } else if (!signal.aborted) throw new Error(`the launcher in WebContainer ended early: ${lastWords}`);
  } finally {
    launcher.press(KEYS.stop);
    await Promise.race([launcher.exited, delay(GRACE_MS)]);
    launcher.kill();
    // What a killed program wrote last counts too.
    await Promise.all([status === undefined && files.sync(), client.fs.rm(folder, { recursive: true })]);
  }
}
