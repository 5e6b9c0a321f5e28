// One program's life in the container, between the engine's process and the launcher.
import type { WebContainer } from '@webcontainer/api';
import type { KernelClient } from '../kernel/syscalls/client.ts';
import { compactBytes } from '../text/bytes.ts';
import type { FileSync } from './file-sync.ts';
import { delay, Helper } from './helper.ts';
import { InputFeed } from './streams.ts';
import { FRAMES, type Job, KEYS } from './wire.ts';

/** How often files are brought in step while a program runs. */
const SYNC_MS = 300;
/** How long a program has between SIGTERM and its end. */
const GRACE_MS = 500;

/** The sandbox's process that stands for a program in the container. */
export interface StandIn {
  readonly line: KernelClient;
  readonly readsTerminal: boolean;
}

export interface Program extends StandIn {
  readonly client: WebContainer;
  readonly files: FileSync;
  /** For the job and its input. */
  readonly folder: string;
  readonly job: Job;
  readonly signal: AbortSignal;
}

export async function runProgram(program: Program): Promise<void> {
  const { client, files, folder, job, line, signal } = program;
  const output: (readonly [fd: number, bytes: Uint8Array])[] = [];
  const input = new InputFeed(line, program.readsTerminal, passInput);
  let launcher: Helper | undefined;
  let status: number | undefined;
  let lastWords: string | undefined;
  let copyFailed = false;
  let wake = (): void => {};

  /** Files go first, so that whoever reads of a file finds it. */
  async function deliver(): Promise<void> {
    const ready = output.splice(0);
    await files.sync();
    for (const [fd, bytes] of ready) {
      line.call('write', fd, compactBytes(bytes), true).then(
        () => launcher?.press(KEYS.written),
        (error: Error) => line.post('crash', `write error: ${error.message}`),
      );
    }
    for (const { message, failed } of signal.aborted ? [] : files.takeNotices()) {
      line.post('warn', message);
      copyFailed ||= failed;
    }
  }

  function onFrame(letter: string, bytes: Uint8Array): void {
    if (letter === FRAMES.room) input.noteRoom();
    else if (letter === FRAMES.reading) input.noteReading();
    else {
      if (letter === FRAMES.exit) status = bytes[0];
      else output.push([letter === FRAMES.stdout ? 1 : 2, bytes]);
      wake();
    }
  }

  function passInput(bytes: Uint8Array): void {
    if (bytes.length === 0) launcher?.press(KEYS.endInput);
    else {
      client.fs.writeFile(`${folder}/input`, bytes).then(
        () => launcher?.press(KEYS.input),
        () => launcher?.kill(),
      );
    }
  }

  files.forgetFailures();
  await client.fs.mkdir(folder);
  await Promise.all([client.fs.writeFile(`${folder}/job`, JSON.stringify(job)), deliver()]);
  launcher = signal.aborted ? undefined : await Helper.start(client, 'launcher.cjs', [folder], onFrame);
  if (!launcher) return client.fs.rm(folder, { recursive: true });
  void launcher.ended.then((text) => {
    lastWords = text;
    wake();
  });
  signal.addEventListener('abort', () => wake());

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
      if (!signal.aborted)
        await Promise.race([input.stop(), new Promise((resolve) => signal.addEventListener('abort', resolve))]);
      line.post('exit', status || Number(copyFailed));
    } else if (!signal.aborted) throw new Error(`the launcher in WebContainer ended early: ${lastWords}`);
  } finally {
    launcher.press(KEYS.stop);
    await Promise.race([launcher.exited, delay(GRACE_MS)]);
    launcher.kill();
    // What a killed program wrote last counts too.
    await Promise.all([status === undefined && files.sync(), client.fs.rm(folder, { recursive: true })]);
  }
}
