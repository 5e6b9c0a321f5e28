import type { Task } from '../../../kernel/index.ts';
import type { MemoryMeter } from './memory-meter.ts';
import { FINISHED, type Splitter, splitAtBlanks } from './splitters.ts';
import { type Assignable, AwkError, InputText, parseNumber, type Scalar, toNumber } from './values.ts';

/** The part of the program's state that splits and joins a record, within the memory limit. */
interface RecordContext {
  readonly memory: MemoryMeter;
  readonly outputSeparator: string;
  text(value: Scalar): string;
  join(texts: readonly string[], separator: string): string;
  split(splitter: Splitter, text: string, from: number, fields: string[], wanted: number): number;
  splitInSteps(splitter: Splitter, text: string, from: number, fields: string[]): Task;
}

/** `$0` and its fields. A record is split only as far as the program looks. */
export class CurrentRecord {
  /** Applies from the next record on. */
  nextSplitter: Splitter = splitAtBlanks;
  readonly #context: RecordContext;
  #splitter: Splitter = splitAtBlanks;
  /** `$0`. It is `undefined` from the time a field is set until the fields are joined again. */
  #text: string | undefined = '';
  /** Whether `$0` counts as input, which compares as a number where it looks like one. */
  #isInput = true;
  #fields: string[] = [];
  #splitTo = FINISHED;
  /** The last field that was ever asked for. Each record is split that far at one go. */
  #reach = 0;
  /** The values that the program put in fields, which keep their types. */
  #assigned: Scalar[] | undefined;

  constructor(context: RecordContext) {
    this.#context = context;
  }

  get text(): string {
    return this.#text ?? this.join();
  }

  set text(text: string) {
    this.#text = text;
    this.#isInput = true;
    this.#splitter = this.nextSplitter;
    this.#fields = [];
    this.#splitTo = text === '' ? FINISHED : 0;
    this.#assigned = undefined;
  }

  get count(): number {
    this.#split(Infinity);
    return this.#fields.length;
  }

  set count(count: number) {
    if (!(count >= 0)) throw new AwkError('NF set to negative value');
    if (count > this.count) this.#context.memory.checkRoomForFields(count);
    const { length } = this.#fields;
    this.#fields.length = count;
    this.#fields.fill('', length);
    this.#assigned?.splice(count + 1);
    this.#text = undefined;
    this.#isInput = false;
  }

  /** The length of all fields, once the program has set one. Until then they are parts of the input. */
  get assignedLength(): number {
    return this.#assigned ? this.#fields.reduce((sum, field) => sum + field.length, 0) : 0;
  }

  /** Brings `$0` up to date with the fields. */
  join(): string {
    this.#text ??= this.#context.join(this.#fields, this.#context.outputSeparator);
    return this.#text;
  }

  textAt(index: number): string {
    if (index === 0) return this.text;
    if (!(index > 0)) throw new AwkError(`attempt to access field ${index}`);
    if (index > this.#fields.length) {
      this.#reach = Math.max(this.#reach, index);
      this.#split(this.#reach);
    }
    return index > this.#fields.length ? '' : this.#fields[index - 1];
  }

  valueAt(index: number): Scalar {
    if (index === 0 && !this.#isInput) return this.text;
    return this.#assigned?.[index] ?? new InputText(this.textAt(index));
  }

  numberAt(index: number): number {
    return this.#assigned ? toNumber(this.valueAt(index)) : parseNumber(this.textAt(index));
  }

  setAt(index: number, value: Scalar): void {
    const text = this.#context.text(value);
    if (index === 0) this.text = text;
    else {
      this.textAt(index);
      if (index > this.count) this.count = index;
      this.#fields[index - 1] = text;
      this.#text = undefined;
      this.#assigned ??= [];
      this.#assigned[index] = value;
    }
    this.#isInput = index === 0 && typeof value !== 'string';
  }

  /** Splits the whole record now, with pauses. An expression that needs the last field later cannot pause. */
  *splitAhead(): Task {
    yield* this.#context.splitInSteps(this.#splitter, this.text, this.#splitTo, this.#fields);
    this.#splitTo = FINISHED;
  }

  #split(wanted: number): void {
    if (this.#splitTo === FINISHED) return;
    this.#splitTo = this.#context.split(this.#splitter, this.text, this.#splitTo, this.#fields, wanted);
  }
}

/** A field as the target of an assignment. */
export class FieldPlace implements Assignable {
  readonly #record: CurrentRecord;
  readonly #index: number;

  constructor(record: CurrentRecord, index: number) {
    this.#record = record;
    this.#index = index;
  }

  get value(): Scalar {
    return this.#record.valueAt(this.#index);
  }

  set value(value: Scalar) {
    this.#record.setAt(this.#index, value);
  }
}
