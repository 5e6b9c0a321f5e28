import { checkStringLength, type Process } from '../../../kernel/index.ts';
import { compareText, toLower } from '../../../text/characters.ts';
import { splitIntoBytes } from '../../../text/codec.ts';
import { numberToText } from './format.ts';
import { ELEMENT_SIZE, Memory } from './memory.ts';
import { Patterns } from './patterns.ts';
import { CurrentRecord } from './record.ts';
import { type Splitter, splitAtMatches, splitByWidths, splitIntoMatches } from './splitters.ts';
import {
  type AwkArray,
  arrayAt,
  Cell,
  InputText,
  isNumeric,
  isTrue,
  type Key,
  keyOfText,
  type Place,
  type Scalar,
  scalarOf,
  toNumber,
} from './values.ts';

const DEFAULTS = {
  ...{ FS: ' ', OFS: ' ', RS: '\n', ORS: '\n', RT: '', SUBSEP: '\x1c', CONVFMT: '%.6g', OFMT: '%.6g' },
  ...{ FPAT: '[^[:space:]]+', FIELDWIDTHS: '', FILENAME: '', ERRNO: '' },
  ...{ NR: 0, FNR: 0, RSTART: 0, RLENGTH: -1, ARGIND: 0, IGNORECASE: 0 },
};

/** Variables whose text is used as a regex. */
export const SEPARATORS = ['FS', 'RS', 'FPAT'];

/** A text this long can have more fields than there is room for. */
const HUGE_TEXT = 1_000_000;

/** A running program's data: its variables, the record, and the conversions that depend on them. */
export class Runtime {
  readonly proc: Process;
  /** Each byte is a character. */
  readonly bytes: boolean;
  readonly memory: Memory;
  readonly patterns: Patterns = new Patterns(this);
  readonly record: CurrentRecord = new CurrentRecord(this);
  readonly globals = new Map<string, Place>();
  /** The running function's parameters, then the compiler's temporaries. */
  locals: Cell[] = [];
  ignoreCase = false;
  outputSeparator = DEFAULTS.OFS;
  outputTerminator = DEFAULTS.ORS;
  recordSeparator = DEFAULTS.RS;
  subscriptSeparator = DEFAULTS.SUBSEP;
  conversionFormat: Scalar = DEFAULTS.CONVFMT;
  outputFormat: Scalar = DEFAULTS.OFMT;
  /** Which of FS, FPAT and FIELDWIDTHS was set last. */
  #splitsBy = 'FS';

  constructor(proc: Process, bytes: boolean) {
    this.proc = proc;
    this.bytes = bytes;
    this.memory = new Memory(proc);
    for (const [name, value] of Object.entries(DEFAULTS)) this.globals.set(name, new Cell(value));
    const { record } = this;
    this.globals.set('NF', {
      get value() {
        return record.count;
      },
      set value(count: number) {
        record.count = Math.trunc(toNumber(count));
      },
    });
    for (const name of ['FS', 'FPAT', 'FIELDWIDTHS']) this.#watch(name, () => this.#chooseSplitter(name));
    this.#watch('RS', (value) => {
      this.recordSeparator = this.text(value);
      this.#chooseSplitter();
    });
    this.#watch('IGNORECASE', (value) => {
      this.ignoreCase = isTrue(value);
      this.#chooseSplitter();
    });
    this.#watch('OFS', (value) => {
      record.join();
      this.outputSeparator = this.text(value);
    });
    this.#watch('ORS', (value) => (this.outputTerminator = this.text(value)));
    this.#watch('SUBSEP', (value) => (this.subscriptSeparator = this.text(value)));
    this.#watch('CONVFMT', (value) => (this.conversionFormat = value));
    this.#watch('OFMT', (value) => (this.outputFormat = value));
  }

  global(name: string): Place {
    const place = this.globals.get(name) ?? new Cell();
    this.globals.set(name, place);
    return place;
  }

  globalText(name: string): string {
    return this.text(scalarOf(this.global(name).value, name));
  }

  globalArray(name: string): AwkArray {
    return arrayAt(this.global(name), name);
  }

  /** Text from outside: an argument or a variable of the environment. */
  input(text: string): InputText {
    return new InputText(this.bytes ? splitIntoBytes(text) : text);
  }

  text(value: Scalar): string {
    if (typeof value === 'string') return value;
    if (typeof value === 'number') return numberToText(this, value, this.conversionFormat);
    return value === undefined ? '' : value.text;
  }

  key(value: Scalar): Key {
    return typeof value === 'number' && (value | 0) === value ? value | 0 : keyOfText(this.text(value));
  }

  /** An element, which this makes where it is missing. */
  element(array: AwkArray, key: Key): Cell {
    let cell = array.get(key);
    if (!cell) {
      cell = new Cell();
      array.set(key, cell);
      this.memory.allowance -= ELEMENT_SIZE;
    }
    return cell;
  }

  /** Negative, zero or positive; NaN where a number is NaN. */
  compare(a: Scalar, b: Scalar): number {
    if (!isNumeric(a) || !isNumeric(b)) return this.compareTexts(this.text(a), this.text(b));
    const x = toNumber(a);
    const y = toNumber(b);
    return x === y ? 0 : x - y;
  }

  compareTexts(a: string, b: string): number {
    return this.ignoreCase ? compareText(toLower(a), toLower(b)) : compareText(a, b);
  }

  /** Accounts for a new text. */
  made(text: string): string {
    checkStringLength(this.proc.limits, text.length);
    this.memory.allowance -= text.length;
    return text;
  }

  join(texts: readonly string[], separator: string): string {
    let length = separator.length * texts.length;
    for (const text of texts) length += text.length;
    checkStringLength(this.proc.limits, length);
    return this.made(texts.join(separator));
  }

  /** Runs a splitter within the memory limit. */
  split(splitter: Splitter, text: string, from: number, fields: string[], wanted: number, gaps?: string[]): number {
    if (text.length < HUGE_TEXT) return splitter(text, from, fields, wanted, gaps);
    let at = from;
    while (at >= 0 && fields.length < wanted) {
      at = splitter(text, at, fields, Math.min(wanted, fields.length + HUGE_TEXT), gaps);
      this.memory.checkRoomFor(fields.length);
    }
    return at;
  }

  #watch(name: string, changed: (value: Scalar) => unknown): void {
    let held = this.global(name).value as Scalar;
    this.globals.set(name, {
      get value() {
        return held;
      },
      set value(value: Scalar) {
        held = value;
        changed(value);
      },
    });
  }

  #chooseSplitter(name = this.#splitsBy): void {
    const { record, patterns } = this;
    const text = this.globalText(name);
    this.#splitsBy = name;
    this.globalArray('PROCINFO').put('FS', name);
    if (name === 'FPAT') record.nextSplitter = splitIntoMatches(patterns.get(text));
    else if (name === 'FIELDWIDTHS') record.nextSplitter = splitByWidths(text);
    else if (this.recordSeparator === '' && text.length === 1 && text !== ' ') {
      // In paragraphs a newline separates fields too.
      record.nextSplitter = splitAtMatches(patterns.get(`[${text.replace(/[\\^]/, '\\$&')}\n]`));
    } else record.nextSplitter = patterns.splitterFor(text);
  }
}
