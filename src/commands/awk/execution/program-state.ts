import type { Process, Task } from '../../../kernel/index.ts';
import { compareText, toLower } from '../../../text/characters.ts';
import { splitIntoBytes } from '../../../text/codec.ts';
import { numberToText } from './format.ts';
import { MemoryMeter } from './memory-meter.ts';
import { ProgramRegexes } from './patterns.ts';
import { CurrentRecord } from './record.ts';
import { FINISHED, type Splitter, splitAtMatches, splitByWidths, splitCsv, splitIntoMatches } from './splitters.ts';
import {
  type Assignable,
  type AwkArray,
  arrayAt,
  comparesAsNumber,
  InputText,
  IntegerKey,
  isTrue,
  keyOfText,
  type Scalar,
  type Subscript,
  scalarOf,
  toNumber,
  ValueCell,
} from './values.ts';

const DEFAULTS = {
  ...{ FS: ' ', OFS: ' ', RS: '\n', ORS: '\n', RT: '', SUBSEP: '\x1c', CONVFMT: '%.6g', OFMT: '%.6g' },
  ...{ FPAT: '[^[:space:]]+', FIELDWIDTHS: '', FILENAME: '', ERRNO: '' },
  ...{ NR: 0, FNR: 0, RSTART: 0, RLENGTH: -1, ARGIND: 0, IGNORECASE: 0 },
};

/** Variables whose text is used as a regex. */
export const SEPARATORS = ['FS', 'RS', 'FPAT'];

/** How many fields are split off between checks of the memory limit. */
const FIELD_BATCH = 16_384;

/** A running program's data: its variables, the record, and the conversions that depend on them. */
export class ProgramState {
  readonly proc: Process;
  /** Each byte is a character. */
  readonly bytes: boolean;
  readonly memory: MemoryMeter;
  readonly patterns: ProgramRegexes = new ProgramRegexes(this);
  readonly record: CurrentRecord = new CurrentRecord(this);
  readonly globals = new Map<string, Assignable>();
  /** The running function's parameters, then the compiler's temporaries. */
  locals: ValueCell[] = [];
  ignoreCase = false;
  outputSeparator = DEFAULTS.OFS;
  outputTerminator = DEFAULTS.ORS;
  recordSeparator = DEFAULTS.RS;
  subscriptSeparator = DEFAULTS.SUBSEP;
  conversionFormat: Scalar = DEFAULTS.CONVFMT;
  outputFormat: Scalar = DEFAULTS.OFMT;
  /** Which of FS, FPAT and FIELDWIDTHS was set last. */
  #splitsBy = 'FS';

  /** Records and fields are those of CSV, whatever RS and FS are. */
  csv = false;

  constructor(proc: Process, bytes: boolean) {
    this.proc = proc;
    this.bytes = bytes;
    this.memory = new MemoryMeter(proc);
    for (const [name, value] of Object.entries(DEFAULTS)) this.globals.set(name, new ValueCell(value));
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
    this.#watch('ORS', (value) => {
      this.outputTerminator = this.text(value);
    });
    this.#watch('SUBSEP', (value) => {
      this.subscriptSeparator = this.text(value);
    });
    this.#watch('CONVFMT', (value) => {
      this.conversionFormat = value;
    });
    this.#watch('OFMT', (value) => {
      this.outputFormat = value;
    });
  }

  global(name: string): Assignable {
    const place = this.globals.get(name) ?? new ValueCell();
    this.globals.set(name, place);
    return place;
  }

  globalText(name: string): string {
    return this.text(scalarOf(this.global(name).value, name));
  }

  globalArray(name: string): AwkArray {
    return arrayAt(this.global(name), name);
  }

  /** Makes a value from an argument or an environment variable. */
  input(text: string): InputText {
    return new InputText(this.bytes ? splitIntoBytes(text) : text);
  }

  text(value: Scalar): string {
    if (typeof value === 'string') return value;
    if (typeof value === 'number') return numberToText(this, value, this.conversionFormat);
    return value === undefined ? '' : value.text;
  }

  key(value: Scalar): Subscript {
    if (typeof value === 'number' && (value | 0) === value) return value | 0;
    return value instanceof IntegerKey ? value.number : keyOfText(this.text(value));
  }

  /** The element with that key, which is created if it is missing. */
  element(array: AwkArray, key: Subscript): ValueCell {
    let cell = array.get(key);
    if (!cell) {
      cell = new ValueCell();
      array.add(key, cell);
      this.memory.addElement(key);
    }
    return cell;
  }

  /** Negative, zero or positive; NaN where a number is NaN. */
  compare(a: Scalar, b: Scalar): number {
    if (!comparesAsNumber(a) || !comparesAsNumber(b)) return this.compareTexts(this.text(a), this.text(b));
    const x = toNumber(a);
    const y = toNumber(b);
    if (a instanceof IntegerKey) a.isFresh = false;
    if (b instanceof IntegerKey) b.isFresh = false;
    return x === y ? 0 : x - y;
  }

  compareTexts(a: string, b: string): number {
    return this.ignoreCase ? compareText(toLower(a), toLower(b)) : compareText(a, b);
  }

  /** Counts a newly made text against the limits, and returns it. */
  countText(text: string): string {
    this.memory.addText(text.length);
    return text;
  }

  join(texts: readonly string[], separator: string): string {
    let length = separator.length * texts.length;
    for (const text of texts) length += text.length;
    this.memory.addText(length);
    return texts.join(separator);
  }

  /** Runs a splitter within the memory limit. */
  split(splitter: Splitter, text: string, from: number, fields: string[], wanted: number, gaps?: string[]): number {
    if (text.length < FIELD_BATCH) return splitter(text, from, fields, wanted, gaps);
    let at = from;
    while (at !== FINISHED && fields.length < wanted) {
      at = splitter(text, at, fields, Math.min(wanted, fields.length + FIELD_BATCH), gaps);
      this.memory.checkRoomForFields(fields.length);
    }
    return at;
  }

  /** As `split`, to the end and with pauses. */
  *splitInSteps(splitter: Splitter, text: string, from: number, fields: string[], gaps?: string[]): Task {
    for (let at = from; at !== FINISHED; yield) {
      at = this.split(splitter, text, at, fields, fields.length + FIELD_BATCH, gaps);
    }
  }

  /** Makes each assignment to a global variable call `changed`. */
  #watch(name: string, changed: (value: Scalar) => void): void {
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

  useCsv(): void {
    this.csv = true;
    this.record.nextSplitter = splitCsv;
    this.globalArray('PROCINFO').put('CSV', 1);
  }

  #chooseSplitter(name = this.#splitsBy): void {
    if (this.csv) return;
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
