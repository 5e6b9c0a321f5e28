import { fromBase64 } from '@exodus/bytes/base64.js';
import type { WebContainer, WebContainerProcess } from '@webcontainer/api';
import { HELPERS } from './wire.ts';

/** Output may still be on its way when a process has ended, and the stream may never close. */
const LAST_OUTPUT_MS = 1000;
const MAX_STRAY = 2000;
/** A terminal may break a long line. */
const FRAME = /<([A-Z]):([A-Za-z\d+/=\s]*)>\s*/g;

export const delay = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** The page's end of one of our processes in the container. */
export class HelperProcess {
  readonly exited: Promise<unknown>;
  /** Settles shortly after `exited`, with what the process printed outside of frames, or else its exit code. */
  readonly ended: Promise<string>;
  readonly #process: WebContainerProcess;
  readonly #keyboard: WritableStreamDefaultWriter<string>;
  #running = true;
  #stray = '';
  #unparsed = '';

  private constructor(process: WebContainerProcess, onFrame: (letter: string, bytes: Uint8Array) => void) {
    this.#process = process;
    this.#keyboard = process.input.getWriter();
    const reading = this.#read(onFrame);
    this.exited = process.exit.catch(String);
    this.ended = this.exited.then(async (code) => {
      this.#running = false;
      await Promise.race([reading, delay(LAST_OUTPUT_MS)]);
      return `${this.#stray}${this.#unparsed}`.trim() || `exit code ${code}`;
    });
  }

  static async start(
    client: WebContainer,
    script: string,
    args: string[],
    onFrame: (letter: string, bytes: Uint8Array) => void,
  ): Promise<HelperProcess> {
    return new HelperProcess(await client.spawn('node', [`${HELPERS}/${script}`, ...args]), onFrame);
  }

  press(key: string): void {
    if (this.#running) void this.#keyboard.write(`${key}\n`);
  }

  kill(): void {
    if (this.#running) this.#process.kill();
  }

  async #read(onFrame: (letter: string, bytes: Uint8Array) => void): Promise<void> {
    const reader = this.#process.output.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      this.#unparsed += next.value;
      if (!next.value.includes('>')) continue;
      const text = this.#unparsed;
      const end = text.lastIndexOf('>') + 1;
      this.#stray += text.slice(0, end).replace(FRAME, (_frame, letter, base64) => {
        onFrame(letter, fromBase64(base64.replace(/\s/g, '')));
        return '';
      });
      this.#stray = this.#stray.slice(-MAX_STRAY);
      this.#unparsed = text.slice(end);
    }
  }
}
