import { FAMILIES } from '../../src/commands/catalog.ts';
import { dirName } from '../../src/fs/paths.ts';
import { Call } from '../../src/kernel/call.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { OpenFile } from '../../src/kernel/open-file.ts';
import { streamOf } from '../../src/kernel/pipe.ts';
import { serveOutside } from '../../src/sandbox/host/outside.ts';
import { concatBytes } from '../../src/text/bytes.ts';
import { decode, toBytes } from '../../src/text/codec.ts';

/** A host whose only service is the way to the outside. */
const hostWith = (network) => ({
  async connect() {
    const { port1, port2 } = new MessageChannel();
    return { port: port2, close: serveOutside({ network }, port1), failed: new Promise(() => {}) };
  },
  emit() {},
});

export const createKernel = (options = {}) =>
  new Kernel({ families: FAMILIES, host: hostWith(options.network), ...options });

class Collector extends OpenFile {
  blocks: Uint8Array[] = [];

  override write(bytes) {
    this.blocks.push(bytes);
  }

  get text() {
    return decode(concatBytes(this.blocks));
  }
}

/** Runs a task as a process on a bare kernel, with no shell and no worker. */
export function runTask(main, { kernel = createKernel(), stdin = '', files = {}, policy = [] } = {}) {
  const proc = kernel.createProcess(new Call(policy), ['test']);
  for (const [path, data] of Object.entries(files)) {
    proc.fs.mkdirAll(dirName(path));
    proc.fs.writeFile(path, data);
  }
  const stdout = new Collector();
  const stderr = new Collector();
  proc.call.errors = stderr;
  for (const [fd, file] of [streamOf(toBytes(stdin)), stdout, stderr].entries()) proc.fds.set(fd, file);
  return new Promise((resolve) => {
    const wake = () => resolve({ stdout: stdout.text, stderr: stderr.text, exitCode: proc.status, fs: proc.fs });
    proc.changed.add({ wake });
    proc.start(main(proc));
  });
}

export const runCommand = (argv, options) =>
  runTask(function* (proc) {
    return yield* proc.run(argv);
  }, options);
