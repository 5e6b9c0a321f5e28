import { SystemError } from '../../fs/errors.ts';
import {
  CommandError,
  type Input,
  insist,
  type OptionValues,
  type Process,
  type Task,
  VERBOSE_WORDING,
} from '../../kernel/index.ts';
import { BYTE_STRINGS } from '../../text/byte-strings.ts';
import { NEWLINE } from '../../text/bytes.ts';

/** Gives one line at a time as a byte string, for tools that read several inputs in step, but reads by the block. */
export class LineReader {
  readonly name: string;
  readonly #input: Input;
  readonly #delimiter: number;
  #lines: string[] | null = [];
  #next = 0;

  constructor(input: Input, zeroTerminated: boolean) {
    this.name = input.name;
    this.#input = input;
    input.codec = BYTE_STRINGS;
    this.#delimiter = zeroTerminated ? 0 : NEWLINE;
  }

  /**
   * The next line, if its block has been read. Write `reader.take() ?? (yield* reader.read())`, which makes a generator
   * only once a block.
   */
  take(): string | undefined {
    return this.#lines && this.#next < this.#lines.length ? this.#lines[this.#next++] : undefined;
  }

  /** The first line of the next block, or nothing at the end. */
  *read(): Task<string | undefined> {
    if (this.#input.file.inode.type === 'directory') throw new SystemError('EISDIR', this.name);
    this.#lines &&= yield* this.#input.readLines(this.#delimiter);
    this.#next = 0;
    return this.take();
  }
}

export const orderOptions = {
  checkOrder: { group: 'order', help: 'fail as soon as an input is out of order' },
  nocheckOrder: { group: 'order', help: 'do not check the order' },
} as const;

/** By default, disorder counts only once some line has gone without a partner, and is reported once a file. */
export class OrderCheck {
  sawUnpaired = false;
  readonly #proc: Process;
  readonly #flags: OptionValues<typeof orderOptions>;
  readonly #reported = new Set<number>();

  constructor(proc: Process, flags: OptionValues<typeof orderOptions>) {
    this.#proc = proc;
    this.#flags = flags;
  }

  reportDisorder(side: number, message: string): void {
    if (this.#flags.checkOrder) throw new CommandError(message);
    if (this.#flags.nocheckOrder || !this.sawUnpaired || this.#reported.has(side)) return;
    this.#reported.add(side);
    this.#proc.warn(message);
  }

  finish(): void {
    if (this.#reported.size > 0) throw new CommandError('input is not in sorted order');
  }
}

/** Opens the one file that a tool cuts up. */
export const openSource = (proc: Process, name: string): Task<Input> =>
  insist(VERBOSE_WORDING(name, false), proc.open(name));
