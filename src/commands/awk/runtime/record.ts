import type { Task } from '../../../kernel/index.ts';
import type { Runtime } from './runtime.ts';
import { FINISHED, type Splitter, splitAtBlanks } from './splitters.ts';
import { AwkError, InputText, type Place, parseNumber, type Scalar, toNumber } from './values.ts';

/** `$0` and its fields. A record is split only as far as the program looks. */
export class CurrentRecord {
  /** Applies from the next record on. */
  nextSplitter: Splitter = splitAtBlanks;
  readonly #runtime: Runtime;
  #splitter: Splitter = splitAtBlanks;
  /** None after a field was set, until it is joined again. */
  #text: string | undefined = '';
  /** The program has not made `$0` a string of its own, which would not compare as a number. */
  #isInput = true;
  #fields: string[] = [];
  #splitTo = FINISHED;
  /** The last field that was ever asked for. Each record is split that far at one go. */
  #reach = 0;
  /** The values that the program put in fields, which keep their types. */
  #assigned: Scalar[] | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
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
    if (count > this.count) this.#runtime.memory.checkRoomForFields(count);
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
    this.#text ??= this.#runtime.join(this.#fields, this.#runtime.outputSeparator);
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
    const text = this.#runtime.text(value);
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

  /** Splits all of a record with pauses, which an expression that needs its last field could not take. */
  *splitAhead(): Task {
    yield* this.#runtime.splitInSteps(this.#splitter, this.text, this.#splitTo, this.#fields);
    this.#splitTo = FINISHED;
  }

  #split(wanted: number): void {
    if (this.#splitTo === FINISHED) return;
    this.#splitTo = this.#runtime.split(this.#splitter, this.text, this.#splitTo, this.#fields, wanted);
  }
}

export class Field implements Place {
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
