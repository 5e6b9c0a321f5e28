import { dirName, joinPath } from '../../../fs/paths.ts';
import { describeChange } from '../diff/report.ts';
import { formatMail } from '../history/mail.ts';
import { slugOf } from '../history/message.ts';
import { select } from '../history/selection.ts';
import { walk } from '../history/walk.ts';
import { walkSettings } from '../history/walk-options.ts';
import { defineSubcommand, integer, QUIET } from '../subcommand.ts';

export const formatPatches = defineSubcommand({
  name: 'format-patch',
  summary: 'Write commits as e-mails.',
  usage: '[SINCE | RANGE]',
  needs: 'repository',
  numberOption: 'maxCount',
  options: {
    maxCount: { value: 'N', parse: integer, help: 'take the last N commits; also -N' },
    outputDirectory: { short: 'o', value: 'DIR', help: 'write the files in DIR' },
    numbered: { short: 'n', help: 'number even a single patch' },
    stdout: { help: 'print them instead' },
    root: { help: 'start from the first commit' },
    subjectPrefix: { value: 'TEXT', default: 'PATCH', help: 'start subjects with [TEXT]' },
    noSignature: { help: 'leave out the last lines' },
    quiet: QUIET,
  },
  *run(
    repo,
    { maxCount, outputDirectory, numbered, stdout, root, subjectPrefix, noSignature, quiet },
    operands,
    details,
  ) {
    let { tips } = yield* select(repo, operands, details);
    if (tips.length === 1 && !maxCount && !root)
      tips = [
        { ...tips[0], excluded: true },
        { oid: repo.head ?? '', name: 'HEAD' },
      ];
    const stops = yield* walk(repo, { tips }, { ...walkSettings('--no-merges', '--reverse'), maxCount });
    for (const [i, { commit }] of stops.entries()) {
      const { oid, message, parents } = commit;
      const number =
        numbered || stops.length > 1 ? ` ${`${i + 1}`.padStart(`${stops.length}`.length, '0')}/${stops.length}` : '';
      const mail = `${formatMail(commit, subjectPrefix + number)}---\n${yield* describeChange(repo, parents[0], oid, '--stat=72', '--summary', '--binary')}${noSignature ? '' : '-- \n2.39.5\n\n'}`;
      const name = `${`${`${i + 1}`.padStart(4, '0')}-${slugOf(message)}`.slice(0, 57)}.patch`;
      const path = outputDirectory ? joinPath(outputDirectory, name) : name;
      if (stdout) repo.print(i > 0 ? `\n${mail}` : mail);
      else {
        repo.fs.mkdirAll(dirName(path));
        repo.fs.writeFile(path, mail);
        if (!quiet) repo.print(`${path}\n`);
      }
    }
  },
});
