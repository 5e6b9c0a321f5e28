// A helper's end of the wire. The files of this folder run in the container's Node.
import { Buffer } from 'node:buffer';
import { resolve } from 'node:path';
import { ROOT } from '../wire.ts';

/** Where the sandbox's `/` is. */
export const root = resolve(ROOT);

export function printFrame(letter: string, bytes: Uint8Array = new Uint8Array()): void {
  process.stdout.write(`<${letter}:${Buffer.from(bytes).toString('base64')}>\n`);
}

/** Call it before the first frame: the page types nothing until then, and by then the terminal no longer echoes. */
export function onKeys(listener: (key: string) => void): void {
  if (process.stdin.isTTY) process.stdin.setRawMode(true);
  process.stdin.on('data', (keys) => {
    for (const key of String(keys)) listener(key);
  });
}
