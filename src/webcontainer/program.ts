// One program's life in the container, between the engine's process and the launcher.
import type { WebContainer } from '@webcontainer/api';
import type { KernelClient } from '../kernel/syscalls/client.ts';
import { compactBytes } from '../text/bytes.ts';
import type { FileSync } from './file-sync.ts';
import { delay, HelperProcess } from './helper-process.ts';
import { InputFeed } from './streams.ts';
import { FRAMES, KEYS, type LaunchRequest } from './wire.ts';

/** How often files are brought in step while a program runs. */
const SYNC_MS = 300;
/** How long a program has between SIGTERM and its end. */
const GRACE_MS = 500;

/** The sandbox's process that stands for a program in the container. */
export interface StandIn {
  readonly kernel: KernelClient;
  readonly readsTerminal: boolean;
}

interface ProgramSetup extends StandIn {
  readonly client: WebContainer;
  readonly files: FileSync;
  /** A folder in the container for this program alone, through which the launcher gets the request and the input. */
  readonly folder: string;
  readonly request: LaunchRequest;
  /** Aborted when the program must end. */
  readonly signal: AbortSignal;
}

export class ContainerProgram {
  readonly #setup: ProgramSetup;
  readonly #input: InputFeed;
  /** What the program has written, and the sandbox has not got yet. */
  readonly #output: (readonly [fd: number, bytes: Uint8Array])[] = [];
  #launcher: HelperProcess | undefined;
  #status: number | undefined;
  /** What the launcher printed outside of frames. It is set when the launcher has ended. */
  #launcherMessage: string | undefined;
  #copyFailed = false;
  #wake = (): void => {};

  constructor(setup: ProgramSetup) {
    this.#setup = setup;
    this.#input = new InputFeed(setup.kernel, setup.readsTerminal, (bytes) => this.#passInput(bytes));
  }

  async run(): Promise<void> {
    const { client, folder, signal } = this.#setup;
    const launcher = await this.#launch();
    if (!launcher) return client.fs.rm(folder, { recursive: true });
    try {
      await this.#relayUntilEnd();
      if (this.#status !== undefined) await this.#reportExit(this.#status);
      else if (!signal.aborted) throw new Error(`the launcher in WebContainer ended early: ${this.#launcherMessage}`);
    } finally {
      await this.#cleanUp(launcher);
    }
  }

  /** Gives `undefined` if the program was killed before it could start. */
  async #launch(): Promise<HelperProcess | undefined> {
    const { client, files, folder, request, signal } = this.#setup;
    files.forgetFailures();
    await client.fs.mkdir(folder);
    await Promise.all([client.fs.writeFile(`${folder}/request`, JSON.stringify(request)), this.#deliver()]);
    if (signal.aborted) return undefined;
    const onFrame = (letter: string, bytes: Uint8Array): void => this.#takeFrame(letter, bytes);
    this.#launcher = await HelperProcess.start(client, 'launcher.cjs', [folder], onFrame);
    void this.#launcher.ended.then((message) => {
      this.#launcherMessage = message;
      this.#wake();
    });
    signal.addEventListener('abort', () => this.#wake());
    return this.#launcher;
  }

  async #relayUntilEnd(): Promise<void> {
    while (this.#status === undefined && this.#launcherMessage === undefined && !this.#setup.signal.aborted) {
      if (this.#output.length === 0) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
          setTimeout(resolve, SYNC_MS);
        });
      }
      if (this.#status === undefined) await this.#deliver();
    }
  }

  /** A program whose files could not all be copied does not count as a success. */
  async #reportExit(status: number): Promise<void> {
    const { kernel, signal } = this.#setup;
    await this.#deliver();
    if (!signal.aborted)
      await Promise.race([this.#input.stop(), new Promise((resolve) => signal.addEventListener('abort', resolve))]);
    kernel.post('exit', status === 0 && this.#copyFailed ? 1 : status);
  }

  async #cleanUp(launcher: HelperProcess): Promise<void> {
    const { client, files, folder } = this.#setup;
    launcher.press(KEYS.stop);
    await Promise.race([launcher.exited, delay(GRACE_MS)]);
    launcher.kill();
    // What a killed program wrote last must be copied too.
    const lastSync = this.#status === undefined ? files.sync() : undefined;
    await Promise.all([lastSync, client.fs.rm(folder, { recursive: true })]);
  }

  /** Copies the files before it passes on the output, so that a file exists by the time that the output names it. */
  async #deliver(): Promise<void> {
    const { files, kernel, signal } = this.#setup;
    const ready = this.#output.splice(0);
    await files.sync();
    for (const [fd, bytes] of ready) {
      kernel.call('write', fd, compactBytes(bytes), true).then(
        () => this.#launcher?.press(KEYS.written),
        (error: Error) => kernel.post('crash', `write error: ${error.message}`),
      );
    }
    if (signal.aborted) return;
    for (const { message, failed } of files.takeNotices()) {
      kernel.post('warn', message);
      this.#copyFailed ||= failed;
    }
  }

  #takeFrame(letter: string, bytes: Uint8Array): void {
    if (letter === FRAMES.room) this.#input.noteRoom();
    else if (letter === FRAMES.reading) this.#input.noteReading();
    else {
      if (letter === FRAMES.exit) this.#status = bytes[0];
      else this.#output.push([letter === FRAMES.stdout ? 1 : 2, bytes]);
      this.#wake();
    }
  }

  #passInput(bytes: Uint8Array): void {
    const { client, folder } = this.#setup;
    if (bytes.length === 0) this.#launcher?.press(KEYS.endInput);
    else {
      client.fs.writeFile(`${folder}/input`, bytes).then(
        () => this.#launcher?.press(KEYS.input),
        () => this.#launcher?.kill(),
      );
    }
  }
}
