import { BLOCK_SIZE, type Input, type Task } from '../../../kernel/index.ts';
import { type ByteSink, FormatError } from '../compression/streams.ts';
import {
  BLOCK,
  decodeHeader,
  decodeRecords,
  isHeader,
  paddingAfter,
  readText,
  type TarMember,
  TYPES,
} from './tar-format.ts';

const MAX_EXTENSION = 2 ** 20;
const CUT_SHORT = 'Unexpected EOF in archive';

/** Reads an archive member by member. Damage throws `FormatError`. */
export class TarReader {
  /** Where the present member's first header starts. After the last member, where the next one would. */
  start = 0;
  /** Where the present member's last block ends. */
  end = 0;
  readonly #input: Input;
  readonly #ignoresZeros: boolean;
  #position = 0;
  #unreadData = 0;
  #defaults: Partial<TarMember> = {};

  constructor(input: Input, ignoresZeros: boolean) {
    this.#input = input;
    this.#ignoresZeros = ignoresZeros;
  }

  *next(): Task<TarMember | undefined> {
    yield* this.#pass(this.end - this.#position);
    this.start = this.end;
    const overrides: Partial<TarMember> = {};
    for (;;) {
      const isFirst = this.#position === 0;
      const block = yield* this.#take(BLOCK);
      if (block.length === 0) return undefined;
      if (block.length === BLOCK && block.every((byte) => byte === 0)) {
        if (this.#ignoresZeros) continue;
        return undefined;
      }
      if (!isHeader(block)) {
        if (isFirst) throw new FormatError('This does not look like a tar archive');
        throw new FormatError(block.length < BLOCK ? CUT_SHORT : 'Damaged header in archive');
      }
      const header = decodeHeader(block);
      if (!/[xgLK]/.test(header.type)) return this.#begin({ ...header, ...this.#defaults, ...overrides });
      if (!(header.size >= 0 && header.size <= MAX_EXTENSION)) throw new FormatError('Malformed extended header');
      const data = yield* this.#take(header.size);
      if (data.length < header.size) throw new FormatError(CUT_SHORT);
      yield* this.#pass(paddingAfter(header.size));
      if (header.type === 'L' || header.type === 'K')
        overrides[header.type === 'L' ? 'name' : 'linkName'] = readText(data);
      else Object.assign(header.type === 'g' ? this.#defaults : overrides, decodeRecords(data));
    }
  }

  /** Hands over the present member's data. */
  *copyData(sink: ByteSink): Task {
    const size = this.#unreadData;
    this.#unreadData = 0;
    yield* this.#pass(size, sink);
  }

  #begin(member: TarMember): TarMember {
    if (!Number.isSafeInteger(member.size) || member.size < 0 || !Number.isFinite(member.mtimeMs))
      throw new FormatError('Damaged header in archive');
    if (member.type === TYPES.file && member.name.endsWith('/')) member.type = TYPES.directory;
    this.#unreadData = member.type === TYPES.directory || member.type === TYPES.link ? 0 : member.size;
    this.end = this.#position + this.#unreadData + paddingAfter(this.#unreadData);
    return member;
  }

  *#take(count: number): Task<Uint8Array> {
    const bytes = yield* this.#input.readExactly(count);
    this.#position += bytes.length;
    return bytes;
  }

  *#pass(count: number, sink?: ByteSink): Task {
    for (const end = this.#position + count; this.#position < end; ) {
      const block = yield* this.#input.read(Math.min(end - this.#position, BLOCK_SIZE));
      if (!block) throw new FormatError(CUT_SHORT);
      this.#position += block.length;
      if (sink) yield* sink(block);
    }
  }
}
