import { failure } from '../errors.ts';
import { mergeLines } from '../merge/text.ts';
import { isBinary, linesIn } from '../store/contents.ts';
import { defineSubcommand, integer, QUIET } from '../subcommand.ts';

export const mergeFile = defineSubcommand({
  name: 'merge-file',
  summary: 'Merge the changes from BASE to OTHER into FILE.',
  usage: 'FILE BASE OTHER',
  needs: 'nothing',
  operands: [3, 3],
  options: {
    label: { short: 'L', long: false, value: 'TEXT', repeats: true, help: 'name the files so, in their order' },
    stdout: { short: 'p', help: 'print the result' },
    ours: { group: 'favor', help: 'settle conflicts for FILE' },
    theirs: { group: 'favor', help: 'settle conflicts for OTHER' },
    union: { group: 'favor', help: 'keep both sides of conflicts' },
    diff3: { group: 'style', help: "show the ancestor's lines in conflicts" },
    zdiff3: { group: 'style', help: 'as --diff3, without the lines that both sides share' },
    markerSize: { value: 'N', parse: integer, help: 'make markers N wide' },
    quiet: QUIET,
  },
  *run(repo, options, [ours, base, theirs]) {
    const { label, markerSize } = options;
    const contents: Uint8Array[] = [];
    for (const path of [base, ours, theirs]) {
      if (!repo.fs.find(path)) throw failure(`Could not stat ${path}: No such file or directory`, 255);
      const bytes = yield* (yield* repo.proc.open(path)).readAll();
      if (isBinary(bytes)) throw failure(`Cannot merge binary files: ${path}`, 255);
      contents.push(bytes);
    }
    const { text, conflicts } = yield* mergeLines(yield* linesIn(repo.objects, contents), {
      labels: [label[1] ?? base, label[0] ?? ours, label[2] ?? theirs],
      favor: (['ours', 'theirs', 'union'] as const).find((name) => options[name]),
      conflictStyle:
        (['diff3', 'zdiff3'] as const).find((name) => options[name]) ?? repo.config.get('merge.conflictStyle'),
      algorithm: 'myers',
      markerSize,
    });
    if (options.stdout) repo.print(text);
    else repo.fs.writeFile(ours, text);
    return Math.min(conflicts, 127);
  },
});
