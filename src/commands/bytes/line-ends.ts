import { attempt, type DefinedCommand, defineCommand, UsageError } from '../../kernel/index.ts';
import { decode } from '../../text/codec.ts';

const BOM = '\ufeff';
const BINARY = /[\0-\x08\v\x0e-\x1f]/;

function defineConverter(name: string, system: 'Unix' | 'DOS', convertEnds: (text: string) => string): DefinedCommand {
  return defineCommand({
    name,
    summary: `Change line ends to ${system === 'Unix' ? 'LF' : 'CRLF'}: in the files themselves, or from standard input to standard output.`,
    options: {
      keepBom: { short: 'b', group: 'bom', help: 'keep a byte order mark' },
      addBom: { short: 'm', group: 'bom', help: 'add a byte order mark' },
      removeBom: { short: 'r', group: 'bom', help: 'remove a byte order mark' },
      force: { short: 'f', help: 'convert binary files too' },
      keepdate: { short: 'k', help: "keep each file's time" },
      newfile: { short: 'n', group: 'mode', help: 'the operands are pairs of input and output' },
      oldfile: { short: 'o', group: 'mode', help: 'change the files themselves: the default' },
      quiet: { short: 'q', help: 'print no messages' },
    },
    missing: ['-c', '-F', '-i', '-l', '-R', '-u', '-v', 'UTF-16 and code pages'],
    *run(proc, flags, operands) {
      const { fs } = proc;
      const tell = (message: string): void => proc.printError(flags.quiet ? '' : `${name}: ${message}\n`);
      const keepsBom = flags.keepBom || (system === 'DOS' && !flags.removeBom);
      const convert = (text: string, source: string): string | undefined => {
        const at = flags.force ? -1 : text.search(BINARY);
        if (at >= 0) {
          const code = text.charCodeAt(at).toString(16).toUpperCase().padStart(2, '0');
          tell(`Binary symbol 0x${code} found at line ${text.slice(0, at).split('\n').length}`);
          tell(`Skipping binary file ${source}`);
          return undefined;
        }
        const hasBom = text.startsWith(BOM);
        return (flags.addBom || (hasBom && keepsBom) ? BOM : '') + convertEnds(text.slice(+hasBom));
      };
      if (operands.length === 0) {
        const text = convert(yield* proc.stdin.readAllText(), 'stdin');
        proc.stdout.print(text ?? '');
        return text === undefined ? 1 : 0;
      }
      if (flags.newfile && operands.length % 2 > 0)
        throw new UsageError(`target of file ${operands.at(-1)} not specified in new-file mode`);
      for (let i = 0; i < operands.length; i += flags.newfile ? 2 : 1) {
        const [source, target] = [operands[i], operands[i + +flags.newfile]];
        attempt(
          proc,
          () => source,
          () => {
            const { type, mode, mtimeMs } = fs.stat(source, flags.newfile);
            if (type !== 'file')
              return tell(
                type === 'symlink' ? `Skipping symbolic link ${source}.` : `Skipping ${source}, not a regular file.`,
              );
            const text = convert(decode(fs.readFile(source)), source);
            if (text === undefined) return;
            fs.writeFile(target, text, mode);
            if (flags.keepdate) fs.utimes(target, undefined, mtimeMs);
            tell(`converting file ${source} ${flags.newfile ? `to file ${target} in` : 'to'} ${system} format...`);
          },
        );
        if (proc.due(32)) yield;
      }
      return proc.failed ? 2 : 0;
    },
  });
}

export const dos2unix = defineConverter('dos2unix', 'Unix', (text) => text.replaceAll('\r\n', '\n'));
export const unix2dos = defineConverter('unix2dos', 'DOS', (text) => text.replace(/\r?\n/g, '\r\n'));
