import { SystemError } from '../fs/errors.ts';
import type { Files } from '../fs/files.ts';
import type { Inode } from '../fs/inode.ts';
import { NO_BYTES } from '../text/bytes.ts';
import { OpenFile } from './open-file.ts';

const BLOCK = 64 * 1024;
const ZEROS = new Uint8Array(BLOCK);

interface Driver {
  read(max: number): Uint8Array;
  write?(): void;
}

const zeros = (max: number): Uint8Array => ZEROS.subarray(0, max);
const random = (max: number): Uint8Array => crypto.getRandomValues(new Uint8Array(Math.min(max, BLOCK)));

function noSpace(): never {
  throw new SystemError('ENOSPC');
}

export const DRIVERS: ReadonlyMap<string, Driver> = new Map([
  ['null', { read: () => NO_BYTES }],
  ['zero', { read: zeros }],
  ['full', { read: zeros, write: noSpace }],
  ['random', { read: random }],
  ['urandom', { read: random }],
]);

export class Device extends OpenFile {
  readonly #driver: Driver;

  constructor(inode: Inode, driver: Driver) {
    super(inode);
    this.#driver = driver;
  }

  override read(max: number): Uint8Array {
    return this.#driver.read(max);
  }

  override write(): void {
    this.#driver.write?.();
  }
}

export const openNull = (fs: Files): OpenFile => new Device(fs.stat('/dev/null'), DRIVERS.get('null') as Driver);
