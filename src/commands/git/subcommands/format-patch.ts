import { dirName, joinPath } from '../../../fs/paths.ts';
import { encode } from '../../../text/codec.ts';
import { describeChange } from '../diff/report.ts';
import { formatMoment } from '../history/dates.ts';
import { bodyOf, slugOf, subjectOf } from '../history/message.ts';
import { select, walk, walkSettings } from '../history/walk.ts';
import { defineSubcommand, integer, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';

const encodeHeader = (text: string): string =>
  /[^\0-\x7f]/.test(text)
    ? `=?UTF-8?q?${text.replace(/[^!-<>@-^`-~]/gu, (char) => lines(encode(char), (byte) => `=${byte.toString(16).toUpperCase()}`, ''))}?=`
    : text;

export const formatPatches = defineSubcommand({
  name: 'format-patch',
  summary: 'Write commits as e-mails.',
  usage: '[SINCE | RANGE]',
  needs: 'repository',
  numberOption: 'maxCount',
  options: {
    maxCount: { value: 'N', parse: integer, help: 'take the last N commits; also -N' },
    outputDirectory: { short: 'o', value: 'DIR', help: 'write the files in DIR' },
    stdout: { help: 'print them instead' },
    root: { help: 'start from the first commit' },
    subjectPrefix: { value: 'TEXT', default: 'PATCH', help: 'start subjects with [TEXT]' },
    noSignature: { help: 'leave out the last lines' },
    quiet: QUIET,
  },
  *run(repo, { maxCount, outputDirectory, stdout, root, subjectPrefix, noSignature, quiet }, operands, details) {
    let { tips } = yield* select(repo, operands, details);
    if (tips.length === 1 && !maxCount && !root)
      tips = [
        { ...tips[0], excluded: true },
        { oid: repo.head ?? '', name: 'HEAD' },
      ];
    const stops = yield* walk(repo, { tips }, { ...walkSettings('--no-merges', '--reverse'), maxCount });
    for (const [i, { commit }] of stops.entries()) {
      const { oid, author, message, parents } = commit;
      const number = stops.length > 1 ? ` ${`${i + 1}`.padStart(`${stops.length}`.length, '0')}/${stops.length}` : '';
      const mime = /[^\0-\x7f]/.test(message)
        ? 'MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n'
        : '';
      const header = `From ${oid} Mon Sep 17 00:00:00 2001\nFrom: ${encodeHeader(author.name)} <${author.email}>\nDate: ${formatMoment(author, 'rfc')}\nSubject: [${subjectPrefix}${number}] ${encodeHeader(subjectOf(message))}\n${mime}`;
      const mail = `${header}\n${bodyOf(message)}---\n${yield* describeChange(repo, parents[0], oid, '--stat=72', '--summary', '--binary')}${noSignature ? '' : '-- \n2.39.5\n\n'}`;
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
