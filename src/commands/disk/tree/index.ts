import { withoutTrailingSlashes } from '../../../fs/paths.ts';
import { call, defineCommand, type Task } from '../../../kernel/index.ts';
import { plural } from '../../../text/sizes.ts';
import { readPalette } from '../../shared/colors.ts';
import { formatSize, jsonLabel, textLabel } from './labels.ts';
import { options, type TreeFlags } from './options.ts';
import { branchAt, isDirectory, scan, type TreeNode } from './scan.ts';

const UNICODE_LINES = ['├── ', '└── ', '│\xa0\xa0 ', '    '];
const ASCII_LINES = ['|-- ', '`-- ', '|   ', '    '];

export const tree = defineCommand({
  name: 'tree',
  summary: 'Draw what directories hold as a tree.',
  usage: '[OPTION]... [DIRECTORY]...',
  options,
  missing: [
    '-A',
    '-H',
    '-R',
    '-S',
    '-T',
    '-X',
    '--device',
    '--fromfile',
    '--gitfile',

    '--info',
    '--metafirst',
  ],
  *run(proc, flags, operands) {
    const output = flags.output === undefined ? proc.stdout : yield* proc.create(flags.output);
    const isUnicode = /utf-?8/i.test(flags.charset ?? (proc.env.get('LC_ALL') || proc.env.get('LANG') || ''));
    const lines = isUnicode ? UNICODE_LINES : ASCII_LINES;
    const [fork, corner, trunk, blank] = flags.flat ? ['', '', '', ''] : lines;
    const palette = flags.color || (output.file.terminal && !flags.noColor) ? readPalette(proc.env) : undefined;
    const newline = flags.json && flags.flat ? '' : '\n';
    const counts = { directories: 0, files: 0 };
    let size = 0;
    let status = 0;

    function* drawText(branch: TreeNode, lead: string, indent: string): Task {
      output.print(`${lead}${textLabel(proc, flags, palette, branch)}\n`);
      yield* drawChildren(branch, (child, isLast) =>
        drawText(child, indent + (isLast ? corner : fork), indent + (isLast ? blank : trunk)),
      );
    }

    function* drawJson(branch: TreeNode, indent: string, isLast: boolean): Task {
      output.print(indent + jsonLabel(proc, flags, branch));
      if (branch.children?.length) {
        output.print(`,"contents":[${newline}`);
        yield* drawChildren(branch, (child, last) => drawJson(child, flags.flat ? '' : `${indent}  `, last));
        output.print(`${indent}]`);
      }
      output.print(`}${isLast ? '' : ','}${newline}`);
    }

    function* drawChildren({ children = [] }: TreeNode, draw: (child: TreeNode, isLast: boolean) => Task): Task {
      for (const [index, child] of children.entries()) {
        counts[isDirectory(child) ? 'directories' : 'files']++;
        if (child.remark?.startsWith('error')) status = 2;
        yield* call(draw(child, index === children.length - 1));
        if (proc.due()) yield;
      }
    }

    if (flags.json) output.print(`[${newline}`);
    const roots = operands.length > 0 ? operands : ['.'];
    for (const [index, name] of roots.entries()) {
      const inode = proc.fs.find(name);
      if (!inode) {
        status = 2;
        if (flags.json)
          output.print(
            `  ${JSON.stringify({ name, error: 'error opening dir' })}${index < roots.length - 1 ? ',' : ''}\n`,
          );
        else output.print(`${name}  [error opening dir]\n`);
        continue;
      }
      const root = branchAt(proc, name, withoutTrailingSlashes(name), inode);
      yield* scan(proc, flags, root);
      if (root.children?.length) counts.directories++;
      else if (root.remark) counts.files++;
      size += root.size;
      yield* flags.json ? drawJson(root, flags.flat ? '' : '  ', index === roots.length - 1) : drawText(root, '', '');
    }

    output.print(flags.json ? jsonEnding(flags, counts, size, newline) : textEnding(flags, counts, size));
    return status;
  },
});

interface Counts {
  readonly directories: number;
  readonly files: number;
}

/** The report, unless it is turned off, and the closing bracket. */
function jsonEnding(flags: TreeFlags, { directories, files }: Counts, size: number, newline: string): string {
  if (flags.noreport) return `${newline}]\n`;
  const report = {
    type: 'report',
    size: flags.du ? size : undefined,
    directories,
    files: flags.directoriesOnly ? undefined : files,
  };
  return `,${newline}${flags.flat ? '' : '  '}${JSON.stringify(report)}${newline}]\n`;
}

function textEnding(flags: TreeFlags, { directories, files }: Counts, size: number): string {
  if (flags.noreport) return '';
  const used = flags.du ? ` ${formatSize(size, flags)}${flags.human || flags.si ? '' : ' bytes'} used in ` : '';
  const fileCount = flags.directoriesOnly ? '' : `, ${plural(files, 'file')}`;
  return `\n${used}${plural(directories, 'directory', 'directories')}${fileCount}\n`;
}
