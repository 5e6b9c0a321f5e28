import { splitLines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { mapIdentity } from '../history/mailmap.ts';
import { identityOf, parseSignature } from '../store/signatures.ts';
import { defineSubcommand } from '../subcommand.ts';

export const checkMailmap = defineSubcommand({
  name: 'check-mailmap',
  summary: 'Print the proper name and address of people.',
  usage: 'CONTACT...',
  needs: 'repository',
  options: { stdin: { help: 'read more from standard input' } },
  *run(repo, { stdin }, operands) {
    if (!stdin && operands.length === 0) throw fatal('no contacts specified');
    for (const text of [...operands, ...splitLines(stdin ? yield* repo.proc.stdin.readAllText() : '')]) {
      if (!/<.*>/.test(text)) throw fatal(`unable to parse contact: ${text}`);
      repo.print(`${identityOf(mapIdentity(repo, parseSignature(text))).trimStart()}\n`);
    }
  },
});
