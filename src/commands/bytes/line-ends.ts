import { asSystemError } from '../../fs/errors.ts';
import { type DefinedCommand, defineCommand, type Input, type Task, UsageError } from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { countByte, NEWLINE } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';

const BOM = '\ufeff';
const BINARY = /[\0-\x08\v\x0e-\x1f]/;

const options = {
  keepBom: { short: 'b', group: 'bom', help: 'keep a byte order mark' },
  addBom: { short: 'm', group: 'bom', help: 'add a byte order mark' },
  removeBom: { short: 'r', group: 'bom', help: 'remove a byte order mark' },
  force: { short: 'f', help: 'convert binary files too' },
  keepdate: { short: 'k', help: "keep each file's time" },
  newfile: { short: 'n', group: 'mode', help: 'the operands are pairs of input and output' },
  oldfile: { short: 'o', group: 'mode', help: 'change the files themselves: the default' },
  quiet: { short: 'q', help: 'print no messages' },
} as const;

function defineConverter(name: string, system: 'Unix' | 'DOS', convertEnds: (text: string) => string): DefinedCommand {
  return defineCommand({
    name,
    summary: `Change line ends to ${system === 'Unix' ? 'LF' : 'CRLF'}: in the files themselves, or from standard input to standard output.`,
    options,
    missing: ['-c', '-F', '-i', '-l', '-R', '-u', '-v', 'UTF-16 and code pages'],
    *run(proc, flags, operands) {
      const { fs } = proc;
      const tell = (message: string): void => proc.printError(flags.quiet ? '' : `${name}: ${message}\n`);
      const keepsBom = flags.keepBom || (system === 'DOS' && !flags.removeBom);
      /** Gives nothing for a binary file. */
      function* convert(input: Input, source: string): Task<Uint8Array | undefined> {
        let reserved = 0;
        const result = new ByteBuffer(256, (bytes) => {
          proc.reserve(bytes);
          reserved += bytes;
        });
        try {
          let text = (yield* input.readLineBlock()) ?? '';
          const hasBom = text.startsWith(BOM);
          text = (flags.addBom || (hasBom && keepsBom) ? BOM : '') + text.slice(hasBom ? BOM.length : 0);
          for (let block: string | null = text; block !== null; block = yield* input.readLineBlock()) {
            const at = flags.force ? -1 : block.search(BINARY);
            result.append(encode(at < 0 ? convertEnds(block) : block.slice(0, at)));
            if (at < 0) continue;
            const code = block.charCodeAt(at).toString(16).toUpperCase().padStart(2, '0');
            tell(`Binary symbol 0x${code} found at line ${countByte(result.view(), NEWLINE) + 1}`);
            tell(`Skipping binary file ${source}`);
            return undefined;
          }
          return result.take();
        } finally {
          proc.reserve(-reserved);
          input.close();
        }
      }
      function* convertFile(source: string, target: string): Task {
        const { type, mode, mtimeMs } = fs.stat(source, flags.newfile);
        if (type === 'symlink') return tell(`Skipping symbolic link ${source}.`);
        if (type !== 'file') return tell(`Skipping ${source}, not a regular file.`);
        const bytes = yield* convert(yield* proc.open(source === '-' ? './-' : source), source);
        if (!bytes) return;
        fs.writeFile(target, bytes, mode);
        if (flags.keepdate) fs.utimes(target, undefined, mtimeMs);
        tell(`converting file ${source} ${flags.newfile ? `to file ${target} in` : 'to'} ${system} format...`);
      }
      if (operands.length === 0) {
        const bytes = yield* convert(proc.stdin, 'stdin');
        if (bytes) yield* proc.stdout.write(bytes);
        return bytes ? 0 : 1;
      }
      if (flags.newfile && operands.length % 2 > 0)
        throw new UsageError(`target of file ${operands.at(-1)} not specified in new-file mode`);
      for (let i = 0; i < operands.length; i += flags.newfile ? 2 : 1) {
        try {
          yield* convertFile(operands[i], operands[flags.newfile ? i + 1 : i]);
        } catch (error) {
          proc.fail(`${operands[i]}: ${asSystemError(error).message}`);
        }
        if (proc.due(32)) yield;
      }
      return proc.failed ? 2 : 0;
    },
  });
}

export const dos2unix = defineConverter('dos2unix', 'Unix', (text) => text.replaceAll('\r\n', '\n'));
export const unix2dos = defineConverter('unix2dos', 'DOS', (text) => text.replace(/\r?\n/g, '\r\n'));
