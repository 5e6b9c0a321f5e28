// The order of `sort -V` and `ls -v`: numbers by value, `~` before everything, and file suffixes only to break ties.
import { ByteBuffer } from './byte-buffer.ts';
import { compareBytes } from './characters.ts';
import { encode } from './codec.ts';

const DOT = 46;
const TILDE = 126;
const END_OF_RUN = 2;

const isDigit = (byte: number): boolean => byte >= 48 && byte <= 57;
const isLetterOrTilde = (byte: number): boolean => byte === TILDE || ((byte | 32) >= 97 && (byte | 32) <= 122);

/** A tilde comes before the end of a run, then letters, then the rest. */
const RANKS = new Uint8Array(256);
for (let byte = 0, letter = END_OF_RUN + 1, other = letter + 52; byte < 256; byte++) {
  if (!isDigit(byte)) RANKS[byte] = byte === TILDE ? 1 : isLetterOrTilde(byte) ? letter++ : other++;
}

export const compareVersions = (a: string, b: string): number => compareBytes(versionKey(a), versionKey(b));

/** Bytes whose plain order is the names' order as versions. */
function versionKey(name: string): Uint8Array {
  const key = new ByteBuffer(64);
  writeVersionKey(key, encode(name));
  return key.view();
}

/** Appends the sort key of a name. No key is a prefix of another, so the caller may append further keys. */
export function writeVersionKey(key: ByteBuffer, name: Uint8Array): void {
  // `.` and `..` sort first, then other hidden names, then the rest.
  const onlyDots = name.length <= 2 && name.every((byte) => byte === DOT);
  if (onlyDots) key.push(name.length);
  else key.push(name[0] === DOT ? 3 : 4);
  writeRuns(key, name, stemLength(name));
  writeRuns(key, name, name.length);
}

/** The length without suffixes such as `.tar.gz`. */
function stemLength(name: Uint8Array): number {
  let length = 0;
  for (let at = 0; at < name.length; ) {
    length = ++at;
    while (name[at] === DOT && isLetterOrTilde(name[at + 1])) {
      for (at += 2; isLetterOrTilde(name[at]) || isDigit(name[at]); ) at++;
    }
  }
  return length;
}

function writeRuns(key: ByteBuffer, name: Uint8Array, end: number): void {
  for (let at = 0; at < end; ) {
    while (at < end && !isDigit(name[at])) key.push(RANKS[name[at++]]);
    key.push(END_OF_RUN);
    while (at < end && name[at] === 48) at++;
    const start = at;
    while (at < end && isDigit(name[at])) at++;
    for (let digits = at - start; digits >= 0; digits -= 255) key.push(Math.min(digits, 255));
    key.append(name, start, at);
  }
  key.push(END_OF_RUN);
}
