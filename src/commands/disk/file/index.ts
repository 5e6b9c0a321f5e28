import { asSystemError } from '../../../fs/errors.ts';
import { permits, READ } from '../../../fs/inode.ts';
import { defineCommand, type Process, type Task, UsageError } from '../../../kernel/index.ts';
import { displayWidth } from '../../../text/width.ts';
import { deviceNumbers } from '../../shared/metadata.ts';
import { readNameList } from '../../shared/name-lists.ts';
import { type FileKind, FileSample, identifyFormat } from './formats.ts';
import { identifyText } from './texts.ts';

const SAMPLE_SIZE = 7 * 2 ** 20;
const BINARY = 'application/octet-stream';

export const file = defineCommand({
  name: 'file',
  summary: 'Say what kind of content files have.',
  options: {
    brief: { short: 'b', help: 'leave out the names' },
    failOnError: { short: 'E', long: false, help: 'fail where a file cannot be reached' },
    filesFrom: { short: 'f', value: 'FILE', help: 'read the names from FILE' },
    separator: { short: 'F', value: 'TEXT', default: ':', help: 'put this after each name' },
    noDereference: { short: 'h', group: 'follow', help: 'describe symbolic links themselves, as by default' },
    mime: { short: 'i', help: 'print the MIME type and the encoding' },
    mimeType: { help: 'print the MIME type' },
    mimeEncoding: { help: 'print the encoding' },
    dereference: { short: 'L', group: 'follow', help: 'follow symbolic links' },
    noPad: { short: 'N', help: 'do not line up the descriptions' },
    print0: { short: '0', help: 'put NUL after each name' },
  },
  deviations: ['It knows common formats of text, images, archives and media, and calls the rest "data".'],
  missing: ['-C', '-e', '-k', '-m', '-s', '-z', '--extension'],
  *run(proc, flags, operands) {
    const paths = [...(flags.filesFrom === undefined ? [] : yield* readNameList(proc, flags.filesFrom)), ...operands];
    if (paths.length === 0 && flags.filesFrom === undefined) throw new UsageError('missing operand');
    const width = flags.noPad ? 0 : paths.reduce((widest, path) => Math.max(widest, displayWidth(path)), 0);
    for (const path of paths) {
      let answer: string;
      try {
        const { description, mime, charset = 'binary' } = yield* identify(proc, path, flags.dereference);
        const both = flags.mime || (flags.mimeType && flags.mimeEncoding);
        if (both) answer = `${mime}; charset=${charset}`;
        else if (flags.mimeType) answer = mime;
        else answer = flags.mimeEncoding ? charset : description;
      } catch (error) {
        answer = `${flags.failOnError ? 'ERROR: cannot stat' : 'cannot open'} \`${path}' (${asSystemError(error).message})`;
        proc.failed ||= flags.failOnError;
      }
      const name = path === '-' ? '/dev/stdin' : path;
      const gap = ' '.repeat(Math.max(width - displayWidth(name), 0) + 1);
      proc.stdout.print(`${flags.brief ? '' : name + (flags.print0 ? '\0' : '') + flags.separator + gap}${answer}\n`);
      if (proc.due(32)) yield;
    }
  },
});

function* identify(proc: Process, path: string, follow: boolean): Task<FileKind> {
  const inode = path === '-' ? undefined : proc.fs.stat(path, follow);
  const special = ['setuid', 'setgid', 'sticky']
    .filter((_name, bit) => (inode?.mode ?? 0) & (0o4000 >> bit))
    .join(', ');
  if (inode?.type === 'directory')
    return { description: `${special && `${special}, `}directory`, mime: 'inode/directory' };
  if (inode?.type === 'fifo') return { description: 'fifo (named pipe)', mime: 'inode/fifo' };
  if (inode?.type === 'device')
    return { description: `character special (${deviceNumbers(inode).join('/')})`, mime: 'inode/chardevice' };
  if (inode?.type === 'symlink') {
    return {
      description: `${proc.fs.find(path) ? '' : 'broken '}symbolic link to ${inode.target}`,
      mime: 'inode/symlink',
    };
  }
  if (inode?.size && !permits(inode, READ)) return { description: 'regular file, no read permission', mime: BINARY };
  if (inode?.size === 0) return { description: 'empty', mime: 'inode/x-empty' };
  const input = yield* proc.open(path);
  const bytes = yield* input.readExactly(SAMPLE_SIZE);
  input.close();
  if (bytes.length === 0) return { description: 'empty', mime: 'application/x-empty' };
  if (bytes.length === 1) return { description: 'very short file (no magic)', mime: BINARY };
  const sample = new FileSample(bytes, inode?.type === 'file' && inode.size > 4 ? inode.content : undefined);
  return identifyFormat(sample) ?? identifyText(sample) ?? { description: 'data', mime: BINARY };
}
