import { withoutTrailingSlashes } from '../../../fs/paths.ts';
import { call, defineCommand, type Task } from '../../../kernel/index.ts';
import { plural } from '../../../text/sizes.ts';
import { readPalette } from '../../shared/colors.ts';
import { formatSize, jsonLabel, textLabel } from './labels.ts';
import { options } from './options.ts';
import { type Branch, branchAt, isDirectory, scan } from './scan.ts';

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
    const [fork, corner, trunk, blank] = flags.flat ? ['', '', '', ''] : isUnicode ? UNICODE_LINES : ASCII_LINES;
    const palette = flags.color || (output.file.terminal && !flags.noColor) ? readPalette(proc.env) : undefined;
    const newline = flags.json && flags.flat ? '' : '\n';
    const counts = { directories: 0, files: 0 };
    let size = 0;
    let status = 0;

    function* drawText(branch: Branch, lead: string, indent: string): Task {
      output.print(`${lead}${textLabel(proc, flags, palette, branch)}\n`);
      yield* drawChildren(branch, (child, isLast) =>
        drawText(child, indent + (isLast ? corner : fork), indent + (isLast ? blank : trunk)),
      );
    }

    function* drawJson(branch: Branch, indent: string, isLast: boolean): Task {
      output.print(indent + jsonLabel(proc, flags, branch));
      if (branch.children?.length) {
        output.print(`,"contents":[${newline}`);
        yield* drawChildren(branch, (child, last) => drawJson(child, flags.flat ? '' : `${indent}  `, last));
        output.print(`${indent}]`);
      }
      output.print(`}${isLast ? '' : ','}${newline}`);
    }

    function* drawChildren({ children = [] }: Branch, draw: (child: Branch, isLast: boolean) => Task): Task {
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

    const { directories, files } = counts;
    if (flags.json) {
      const report = {
        type: 'report',
        size: flags.du ? size : undefined,
        directories,
        files: flags.directoriesOnly ? undefined : files,
      };
      output.print(
        `${flags.noreport ? '' : `,${newline}${flags.flat ? '' : '  '}${JSON.stringify(report)}`}${newline}]\n`,
      );
    } else if (!flags.noreport) {
      const used = flags.du ? ` ${formatSize(size, flags)}${flags.human || flags.si ? '' : ' bytes'} used in ` : '';
      const fileCount = flags.directoriesOnly ? '' : `, ${plural(files, 'file')}`;
      output.print(`\n${used}${plural(directories, 'directory', 'directories')}${fileCount}\n`);
    }
    return status;
  },
});
