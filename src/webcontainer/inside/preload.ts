// Loaded into every Node process. It makes /dev/stdin work, and leaves a mark when the process turns to its input.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname } from 'node:path';

const mark = process.env.TABSHELL_READING;
let marked = false;

function noteReading(): void {
  if (marked || !mark) return;
  marked = true;
  // The launcher may be gone, and its folder with it.
  if (fs.existsSync(dirname(mark))) fs.writeFileSync(mark, '');
}

const stdin = Object.getOwnPropertyDescriptor(process, 'stdin');
Object.defineProperty(process, 'stdin', {
  configurable: true,
  enumerable: true,
  get() {
    noteReading();
    return stdin?.get ? stdin.get.call(process) : stdin?.value;
  },
});

for (const name of ['readFileSync', 'readFile', 'readSync', 'read'] as const) {
  const original = fs[name] as (...args: unknown[]) => unknown;
  const read = (file: unknown, ...rest: unknown[]): unknown => {
    if (file !== 0 && file !== '/dev/stdin') return original(file, ...rest);
    noteReading();
    return original(0, ...rest);
  };
  // `util.promisify` looks for properties of the original.
  Object.assign(fs, { [name]: Object.defineProperties(read, Object.getOwnPropertyDescriptors(original)) });
}
syncBuiltinESMExports();
