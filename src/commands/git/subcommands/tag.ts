import { splitLines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { tidy } from '../history/message.ts';
import { edit, givenMessage, MESSAGE_OPTIONS, signature } from '../history/record.ts';
import { chooseRefs, defaultToHead, formatRef, hasFilter, namesMatching, REF_OPTIONS } from '../history/ref-format.ts';
import { requireObject } from '../history/revisions.ts';
import { isRefName } from '../store/refs.ts';
import { formatSignature } from '../store/signatures.ts';
import { defineSubcommand, integer } from '../subcommand.ts';

export const tag = defineSubcommand({
  name: 'tag',
  summary: 'List, make or delete tags.',
  usage: '[NAME [OBJECT]]',
  needs: 'repository',
  rewrite: defaultToHead,
  options: {
    list: { short: 'l', help: 'list the tags that match' },
    lineCount: {
      short: 'n',
      long: false,
      value: 'N',
      implied: '1',
      parse: integer,
      help: 'show N lines of each message',
    },
    annotate: { short: 'a', help: 'make a tag with a message' },
    ...MESSAGE_OPTIONS,
    delete: { short: 'd', help: 'delete tags' },
    force: { short: 'f', help: 'replace a tag' },
    ...REF_OPTIONS,
  },
  missing: ['-s', '-v'],
  *run(repo, options, operands) {
    const { refs, objects } = repo;
    const { lineCount, format = '%(refname:strip=2)' } = options;
    if (options.delete) {
      let status = 0;
      for (const name of operands) {
        const oid = refs.resolve(`refs/tags/${name}`);
        if (oid) refs.delete(`refs/tags/${name}`);
        if (oid) repo.print(`Deleted tag '${name}' (was ${objects.abbreviate(oid)})\n`);
        else repo.tell(`error: tag '${name}' not found.`);
        status ||= Number(!oid);
      }
      return status;
    }
    if (operands.length === 0 || options.list || lineCount || hasFilter(options)) {
      const sort = options.sort.length > 0 ? options.sort : repo.config.all('tag.sort');
      for (const ref of yield* chooseRefs(repo, namesMatching(refs.list('refs/tags/').keys(), operands), {
        ...options,
        sort,
      })) {
        const name = yield* formatRef(repo, ref, format);
        repo.print(
          lineCount
            ? `${name.padEnd(15)} ${splitLines(yield* formatRef(repo, ref, '%(contents)'))
                .slice(0, lineCount)
                .join('\n    ')}\n`
            : `${name}\n`,
        );
      }
      return 0;
    }
    const [name, target = 'HEAD', extra] = operands;
    if (extra) throw fatal('too many arguments');
    let oid = yield* requireObject(repo, target, undefined, fatal(`Failed to resolve '${target}' as a valid ref.`));
    if (!isRefName(name)) throw fatal(`'${name}' is not a valid tag name.`);
    const old = refs.resolve(`refs/tags/${name}`);
    if (old && !options.force) throw fatal(`tag '${name}' already exists`);
    const given = yield* givenMessage(repo, options);
    if (options.annotate || given !== undefined) {
      const message = tidy(given ?? (yield* edit(repo, 'TAG_EDITMSG', '')), true);
      if (!message && given === undefined) throw fatal('no tag message?');
      oid = yield* objects.write(
        'tag',
        `object ${oid}\ntype ${objects.typeOf(oid)}\ntag ${name}\ntagger ${formatSignature(signature(repo, 'committer'))}\n\n${message}`,
      );
    }
    refs.update(`refs/tags/${name}`, oid);
    if (old && old !== oid) repo.print(`Updated tag '${name}' (was ${objects.abbreviate(old)})\n`);
  },
});
