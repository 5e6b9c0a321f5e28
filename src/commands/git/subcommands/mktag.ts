import { fatal } from '../errors.ts';
import { defineSubcommand } from '../subcommand.ts';

export const mktag = defineSubcommand({
  name: 'mktag',
  summary: 'Check and store the tag on standard input.',
  needs: 'repository',
  operands: [0, 0],
  *run(repo) {
    const text = yield* repo.proc.stdin.readAllText();
    const [, oid, type] =
      /^object ([\da-f]{40})\ntype (\w+)\ntag \S+\ntagger [^<>\n]* <[^<>\n]*> \d+ [-+]\d{4}\n(?:\n|$)/.exec(text) ?? [];
    if (!oid) throw fatal('tag on stdin did not pass our strict fsck check');
    if (!repo.objects.has(oid)) throw fatal(`could not read tagged object '${oid}'`);
    if (repo.objects.typeOf(oid) !== type)
      throw fatal(`object '${oid}' tagged as '${type}', but is a '${repo.objects.typeOf(oid)}' type`);
    repo.print(`${yield* repo.objects.write('tag', text)}\n`);
  },
});
