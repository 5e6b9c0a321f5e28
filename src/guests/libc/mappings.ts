// `mmap`. A mapping is a copy of the file in the program's memory. A shared mapping is synchronized with its file at
// each `msync`, `munmap` and `fcntl` lock. That is enough for SQLite's write-ahead log, which takes a lock before it
// reads its shared index and releases one after changing it.
import { SystemError } from '../../fs/errors.ts';
import type { Steps } from '../system/steps.ts';
import type { CProgram, SystemCalls } from './program.ts';

const [PROT_WRITE, MAP_PRIVATE] = [2, 2];
/**
 * A mapping outlives the program's descriptor, so it gets a copy, numbered from here to stay clear of the program's.
 */
const FIRST_OWN_DESCRIPTOR = 512;

interface Mapping {
  readonly fd: number;
  readonly address: number;
  readonly offset: number;
  /** What the file held at the last synchronization. */
  readonly known: Uint8Array;
  /** How many bytes of the mapping lie within the file. */
  filled: number;
  generation: number;
}

/** The runs of bytes in which two blocks differ. Equal bytes are never included: another process may own them. */
function differences(known: Uint8Array, current: Uint8Array): (readonly [start: number, end: number])[] {
  const [knownWords, currentWords] = [known, current].map(
    (bytes) => new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2),
  );
  const runs: (readonly [number, number])[] = [];
  for (let at = 0; at < current.length; at++) {
    if ((at & 3) === 0) while (at >> 2 < currentWords.length && knownWords[at >> 2] === currentWords[at >> 2]) at += 4;
    const start = at;
    while (at < current.length && known[at] !== current[at]) at++;
    if (at > start) runs.push([start, at]);
  }
  return runs;
}

export class SharedMappings {
  readonly #program: CProgram;
  readonly #mappings = new Map<number, Mapping>();

  constructor(program: CProgram) {
    this.#program = program;
  }

  get calls(): SystemCalls {
    return {
      _mmap_js: (...args: [number, number, number, number, bigint, number, number]) => this.#map(...args),
      _msync_js: () => this.#synchronize(),
      _munmap_js: (address: number) => this.#unmap(address),
    };
  }

  /** Writes what the program has changed. Others see all of a mapping's changes at once, or none. */
  *publish(): Steps {
    const { memory, proc } = this.#program;
    for (const { fd, address, offset, known, filled } of this.#mappings.values()) {
      const current = memory.bytes.subarray(address, address + filled);
      const patches = differences(known, current).map(
        ([start, end]) => [offset + start, current.slice(start, end)] as const,
      );
      if (patches.length === 0) continue;
      known.set(current);
      proc.fds.patch(fd, patches);
    }
  }

  /** Takes in what other processes have changed. Call `publish` first. */
  *refresh(): Steps {
    for (const mapping of this.#mappings.values())
      if (mapping.generation !== this.#program.proc.cache.contentGeneration) yield* this.#fill(mapping);
  }

  *#synchronize(): Steps {
    yield* this.publish();
    yield* this.#program.proc.kernel.call('catchUp');
    yield* this.refresh();
  }

  *#fill(mapping: Mapping): Steps {
    const { memory, proc } = this.#program;
    const { fd, address, offset, known } = mapping;
    const bytes = yield* proc.fds.get(fd).readAt(fd, offset, known.length);
    memory.bytes.set(bytes, address);
    known.set(bytes);
    mapping.filled = bytes.length;
    mapping.generation = proc.cache.contentGeneration;
  }

  *#map(
    size: number,
    protection: number,
    flags: number,
    fd: number,
    offset: bigint,
    owned: number,
    result: number,
  ): Steps {
    const { memory, proc, allocatePages } = this.#program;
    const file = proc.fds.get(fd);
    const isShared = !(flags & MAP_PRIVATE) && !file.localFiles;
    if (!file.options?.read || (isShared && protection & PROT_WRITE && !file.options.write))
      throw new SystemError('EACCES');
    const address = allocatePages?.(size);
    if (!address) throw new SystemError('ENOMEM');
    memory.bytes.fill(0, address, address + size);
    if (isShared) {
      const own = proc.fds.duplicate(fd, FIRST_OWN_DESCRIPTOR);
      const mapping = {
        fd: own,
        address,
        offset: Number(offset),
        known: new Uint8Array(size),
        filled: 0,
        generation: 0,
      };
      proc.fds.closeOnExec.add(own);
      this.#mappings.set(address, mapping);
      yield* this.#fill(mapping);
    } else {
      const bytes = yield* file.readAt(fd, Number(offset), size);
      memory.bytes.set(bytes, address);
    }
    memory.words[owned >> 2] = 1;
    memory.words[result >> 2] = address;
  }

  *#unmap(address: number): Steps {
    const mapping = this.#mappings.get(address);
    if (!mapping) return;
    yield* this.publish();
    this.#mappings.delete(address);
    this.#program.proc.fds.closeKeepingLocks(mapping.fd);
  }
}
