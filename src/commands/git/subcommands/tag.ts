import type { OptionValues, Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { COLUMN_OPTION, columnStyle, formatColumns } from '../columns.ts';
import { fatal } from '../errors.ts';
import { formatMoment } from '../history/dates.ts';
import { CLEANUP_OPTION, cleanUp, commented, subjectOf } from '../history/message.ts';
import { EDIT_OPTIONS, edit, givenMessage, MESSAGE_OPTIONS, signature } from '../history/record.ts';
import { chooseRefs, defaultToHead, formatRef, hasFilter, namesMatching, REF_OPTIONS } from '../history/ref-format.ts';
import { requireObject } from '../history/revisions.ts';
import { checkExclusive, refuseSigning, SIGN_OPTION } from '../options.ts';
import type { Repository } from '../repository.ts';
import { isRefName } from '../store/refs.ts';
import { formatSignature } from '../store/signatures.ts';
import { defineSubcommand, integer } from '../subcommand.ts';

const OPTIONS = {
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
  edit: EDIT_OPTIONS.edit,
  cleanup: { ...CLEANUP_OPTION, choices: ['strip', 'whitespace', 'verbatim'], default: 'strip' },
  sign: { ...SIGN_OPTION, short: 'su', long: ['sign', 'local-user'] },
  createReflog: { help: "log the tag's moves" },
  delete: { short: 'd', help: 'delete tags' },
  force: { short: 'f', help: 'replace a tag' },
  column: COLUMN_OPTION,
  ...REF_OPTIONS,
} as const;

type Options = OptionValues<typeof OPTIONS>;

function remove(repo: Repository, names: readonly string[]): number {
  let status = 0;
  for (const name of names) {
    const oid = repo.refs.resolve(`refs/tags/${name}`);
    if (oid) {
      repo.refs.delete(`refs/tags/${name}`);
      repo.print(`Deleted tag '${name}' (was ${repo.objects.abbreviate(oid)})\n`);
    } else {
      repo.tell(`error: tag '${name}' not found.`);
      status = 1;
    }
  }
  return status;
}

function* list(repo: Repository, options: Options, patterns: string[], hasNoColumns: boolean): Task {
  const {
    lineCount,
    format = lineCount ? `%(align:15)%(refname:strip=2)%(end) %(contents:lines=${lineCount})` : '%(refname:strip=2)',
  } = options;
  checkExclusive({ '--column': options.column, '-n': lineCount });
  const rows: string[] = [];
  for (const ref of yield* chooseRefs(
    repo,
    namesMatching(repo.refs.list('refs/tags/').keys(), patterns, options.ignoreCase),
    options,
  ))
    rows.push(yield* formatRef(repo, ref, format, repo.painter('ui', options)));
  repo.print(
    formatColumns(repo, rows, columnStyle(repo, 'tag', options.column, hasNoColumns || !!lineCount), { padding: 2 }),
  );
}

function* composeMessage(repo: Repository, name: string, old: string | undefined, options: Options): Task<string> {
  const given = yield* givenMessage(repo, options);
  let message =
    given ??
    (old && repo.objects.typeOf(old) === 'tag'
      ? repo.objects.tag(old).message
      : `\n${commented(`\nWrite a message for tag:\n  ${name}\n`, repo.commentChar)}`);
  if (given === undefined || options.edit) message = yield* edit(repo, 'TAG_EDITMSG', message);
  message = cleanUp(message, options.cleanup, true, repo.commentChar);
  if (!message && given === undefined) throw fatal('no tag message?');
  repo.own.remove('TAG_EDITMSG');
  return message;
}

function* create(
  repo: Repository,
  [name, target = 'HEAD', extra]: string[],
  options: Options,
  isAnnotated: boolean,
): Task {
  const { refs, objects } = repo;
  const ref = `refs/tags/${name}`;
  if (extra) throw fatal('too many arguments');
  const object = yield* requireObject(repo, target, undefined, fatal(`Failed to resolve '${target}' as a valid ref.`));
  if (!isRefName(ref) || name[0] === '-') throw fatal(`'${name}' is not a valid tag name.`);
  const [old, type] = [refs.resolve(ref), objects.typeOf(object)];
  if (old && !options.force) throw fatal(`tag '${name}' already exists`);
  if (isAnnotated && type === 'tag')
    repo.advise(
      'nestedTag',
      `You have created a nested tag. The object referred to by your new tag is\nalready a tag. If you meant to tag the object that it points to, use:\n\n\tgit tag -f ${name} ${target}^{}\nDisable this message with "git config advice.nestedTag false"`,
    );
  const header = `object ${object}\ntype ${type}\ntag ${name}\ntagger ${formatSignature(signature(repo, 'committer'))}\n\n`;
  const oid = isAnnotated
    ? yield* objects.write('tag', header + (yield* composeMessage(repo, name, old, options)))
    : object;
  const commit = type === 'commit' && objects.commit(object);
  const about = commit
    ? `${subjectOf(commit.message)}, ${formatMoment({ ...commit.committer, zone: '+0000' }, 'short')}`
    : `${type} object`;
  if (options.createReflog) refs.startLog(ref);
  refs.update(ref, oid, `tag: tagging ${objects.abbreviate(object)} (${about})`);
  if (old && old !== oid) repo.print(`Updated tag '${name}' (was ${objects.abbreviate(old)})\n`);
}

export const tag = defineSubcommand({
  name: 'tag',
  summary: 'List, make or delete tags.',
  usage: '[NAME [OBJECT]]',
  needs: 'repository',
  rewrite: defaultToHead,
  options: OPTIONS,
  defaults: { sort: 'tag.sort' },
  missing: ['-v'],
  *run(repo, options, operands, { isOff }) {
    const isAnnotated = options.annotate || options.message.length > 0 || options.file !== undefined;
    const filters = hasFilter(options) || options.lineCount !== undefined;
    const lists = options.list || (!options.delete && (filters || operands.length === 0));
    if ((lists && options.delete) || ((isAnnotated || options.force) && (lists || options.delete)))
      throw new UsageError('these options cannot be used together');
    if (lists) return yield* list(repo, options, operands, isOff('column'));
    if (filters) throw fatal('filters are only allowed in list mode');
    if (options.delete) return remove(repo, operands);
    refuseSigning(repo, 'tag.gpgSign', isOff('sign'));
    return yield* create(repo, operands, options, isAnnotated);
  },
});
