import { readText } from '../../../kernel/index.ts';
import { byteToText, joinRawBytes } from '../../../text/codec.ts';
import { applyEdits, parseEdits } from '../diff/applying.ts';
import { fatal, GitError } from '../errors.ts';
import { parseMoment } from '../history/dates.ts';
import { tidy } from '../history/message.ts';
import { refuseUnmerged, signOff } from '../history/record.ts';
import { commitIndex } from '../merge/replay.ts';
import { parseSignature } from '../store/signatures.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { stagedChanges } from '../work/status.ts';

const decodeHeader = (text: string): string =>
  joinRawBytes(
    text.replace(/=\?utf-8\?q\?(.*?)\?=( (?==\?))?/gi, (_, word: string) =>
      word.replaceAll('_', ' ').replace(/=(\w\w)/g, (_code, hex: string) => byteToText(Number.parseInt(hex, 16))),
    ),
  );

export const am = defineSubcommand({
  name: 'am',
  summary: 'Commit the patches that format-patch wrote.',
  usage: '[FILE]...',
  options: { signoff: { short: 's', help: 'add a Signed-off-by trailer' }, quiet: QUIET },
  missing: ['-3', '--continue', '--skip', '--abort'],
  *run(repo, { signoff, quiet }, operands) {
    refuseUnmerged(repo, 'Applying');
    if ((yield* stagedChanges(repo)).length > 0) throw fatal('Dirty index: cannot apply patches');
    for (const file of operands.length > 0 ? operands : ['-']) {
      for (const mail of (yield* readText(repo.proc, file)).split(/^(?=From [\da-f]{40} )/m)) {
        const [, header = '', body = '', patch = ''] = /^(.*?\n)\n(.*?)^((?:---$|diff -).*)/ms.exec(mail) ?? [];
        const field = (name: string): string =>
          decodeHeader(new RegExp(`^${name}: (.*)`, 'm').exec(header.replace(/\n[ \t]+/g, ' '))?.[1] ?? '');
        const edits = yield* parseEdits(repo, patch);
        if (edits.length === 0 || !field('From')) throw new GitError('Patch format detection failed.', 128);
        const subject = field('Subject').replace(/^(\[[^\]]*\]\s*)+/, '');
        const message = tidy(`${subject}\n\n${body}`);
        const author = {
          ...parseSignature(field('From').replaceAll('"', '')),
          ...parseMoment(field('Date'), undefined),
        };
        if (!quiet) repo.print(`Applying: ${subject}\n`);
        try {
          yield* applyEdits(repo, edits, { index: true });
        } catch (error) {
          throw error instanceof GitError ? new GitError(`${error.message}\nPatch failed at ${subject}`, 128) : error;
        }
        yield* commitIndex(repo, signoff ? signOff(repo, message) : message, author, 'am');
      }
    }
  },
});
