import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { NEWLINE } from '../../../text/bytes.ts';
import { fatal } from '../errors.ts';
import { requireObject } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { isRefName } from '../store/refs.ts';
import { defineSubcommand, NUL } from '../subcommand.ts';
import { unquotePath } from '../wording.ts';

interface Change {
  readonly verb: string;
  readonly name: string;
  /** The reference's new value. NO_OID deletes it. */
  readonly oid: string | undefined;
  /** The value that the reference must have now. NO_OID says that it must not exist. */
  readonly expected: string | undefined;
  readonly noDeref: boolean;
}

/** How many values follow the name in each command of `--stdin`. */
const VALUE_COUNTS: Record<string, number> = { update: 2, create: 1, delete: 1, verify: 1 };

function* changeOf(
  repo: Repository,
  [verb, name, ...values]: readonly (string | undefined)[],
  noDeref: boolean,
): Task<Change> {
  const oids: (string | undefined)[] = [];
  for (const text of values)
    oids.push(
      text === '' ? NO_OID : text && (yield* requireObject(repo, text, undefined, fatal(`${text}: not a valid SHA1`))),
    );
  if (!name || !verb) throw fatal(`${verb}: missing <ref>`);
  if (!isRefName(name)) throw fatal(`invalid ref format: ${name}`);
  if (values.length > VALUE_COUNTS[verb]) throw fatal(`${verb} ${name}: extra input`);
  if (verb === 'delete')
    return { verb, name, oid: NO_OID, expected: oids[0] === NO_OID ? undefined : oids[0], noDeref };
  if (verb === 'verify') return { verb, name, oid: undefined, expected: oids[0] ?? NO_OID, noDeref };
  if (!oids[0]) throw fatal(`${verb} ${name}: missing <newvalue>`);
  if (verb === 'create' && oids[0] === NO_OID) throw fatal(`create ${name}: zero <newvalue>`);
  return { verb, name, oid: oids[0], expected: verb === 'create' ? NO_OID : oids[1], noDeref };
}

function checkChanges({ refs, objects }: Repository, changes: readonly Change[]): void {
  const seen = new Set<string>();
  for (const { name, oid, expected, noDeref } of changes) {
    const [ref, present = NO_OID] = [noDeref ? name : refs.follow(name), refs.resolve(name)];
    if (seen.has(ref)) throw fatal(`multiple updates for ref '${ref}' not allowed`);
    seen.add(ref);
    if (expected && expected !== present) {
      let reason = `is at ${present} but expected ${expected}`;
      if (expected === NO_OID) reason = 'reference already exists';
      else if (present === NO_OID) reason = `unable to resolve reference '${ref}'`;
      throw fatal(`cannot lock ref '${name}': ${reason}`);
    }
    if (!oid || oid === NO_OID) continue;
    if (!objects.has(oid))
      throw fatal(`cannot update ref '${ref}': trying to write ref '${ref}' with nonexistent object ${oid}`);
    if (/^HEAD$|^refs\/heads\//.test(ref) && objects.typeOf(oid) !== 'commit')
      throw fatal(`cannot update ref '${ref}': trying to write non-commit object ${oid} to branch '${ref}'`);
    if (present === NO_OID) refs.checkRoom(ref, seen);
  }
}

function applyChanges(repo: Repository, changes: readonly Change[], message: string, createsLog: boolean): void {
  const { refs } = repo;
  checkChanges(repo, changes);
  for (const { name, oid, noDeref } of changes) {
    const ref = noDeref ? name : refs.follow(name);
    if (oid === NO_OID) {
      if (ref !== 'HEAD' && refs.follow('HEAD') === ref && repo.head) refs.record('HEAD', repo.head, NO_OID, message);
      refs.delete(ref);
    } else if (oid) {
      if (createsLog) refs.startLog(ref);
      refs[noDeref && refs.targetOf(name) ? 'point' : 'update'](name, oid, message);
    }
  }
}

/** The words of the next command on standard input. A program may wait for the answer to each. */
function* nextCommand({ proc }: Repository, nul: boolean): Task<(string | undefined)[] | undefined> {
  const nextField = (): Task<string | null> => proc.stdin.readLine(nul ? 0 : NEWLINE);
  const line = (yield* nextField())?.replace(/[\n\0]$/, '');
  if (line === undefined) return undefined;
  if (/^(\s|$)/.test(line)) throw fatal(line ? `whitespace before command: ${line}` : 'empty command in input');
  if (!nul)
    return Array.from(line.matchAll(/(?:^| )("(?:[^"\\]|\\.)*"(?= |$)|[^ ]*)/g), ([, word]) => unquotePath(word));
  const [verb, name] = line.split(' ');
  const words: (string | undefined)[] = [verb, name];
  for (let at = 0; at < VALUE_COUNTS[verb] && name; at++) {
    const value = (yield* nextField())?.replace(/\0$/, '');
    if (value === undefined)
      throw fatal(
        `${line}: unexpected end of input when reading <${at === 0 && /update|create/.test(verb) ? 'new' : 'old'}value>`,
      );
    words.push(value || (verb === 'update' && at === 0) ? value : undefined);
  }
  return words;
}

/** For each state of a transaction, the commands that control it and the state that each leads to. */
const NEXT_STATES: Record<string, Record<string, string>> = {
  open: { start: 'started', prepare: 'prepared', commit: 'closed', abort: 'closed' },
  started: { prepare: 'prepared', commit: 'closed', abort: 'closed' },
  prepared: { commit: 'closed', abort: 'closed' },
  closed: { start: 'started' },
};

function* runTransactions(
  repo: Repository,
  options: { nul: boolean; noDeref: boolean },
  commit: (changes: Change[]) => void,
): Task {
  const changes: Change[] = [];
  let [state, noDeref] = ['open', options.noDeref];
  for (let words = yield* nextCommand(repo, options.nul); words; words = yield* nextCommand(repo, options.nul)) {
    const [verb = '', argument] = words;
    const isChange = verb in VALUE_COUNTS || verb === 'option';
    if (!isChange && !(verb in NEXT_STATES.open)) throw fatal(`unknown command: ${words.filter(Boolean).join(' ')}`);
    if (isChange ? /prepared|closed/.test(state) : !NEXT_STATES[state][verb])
      throw fatal(`${verb}: the transaction is ${state}`);
    if (verb === 'option' && argument !== 'no-deref') throw fatal(`option unknown: ${argument}`);
    if (verb in VALUE_COUNTS) changes.push(yield* changeOf(repo, words, noDeref));
    noDeref = options.noDeref || verb === 'option';
    if (isChange) continue;
    if (verb === 'prepare') checkChanges(repo, changes);
    if (verb === 'commit') commit(changes);
    state = NEXT_STATES[state][verb];
    if (state === 'closed') changes.length = 0;
    yield* repo.proc.stdout.write(`${verb}: ok\n`);
  }
  if (state === 'open') commit(changes);
}

export const updateRef = defineSubcommand({
  name: 'update-ref',
  summary: 'Set or delete references.',
  usage: 'NAME [OBJECT [OLD]]',
  needs: 'repository',
  operands: [0, 3],
  options: {
    delete: { short: 'd', long: false, help: 'delete it' },
    message: { short: 'm', long: false, value: 'TEXT', default: '', help: 'give the reason' },
    noDeref: { help: 'change a symbolic reference itself' },
    createReflog: { help: 'log its moves' },
    stdin: { help: 'make the changes that standard input lists, all or none' },
    nul: { ...NUL, help: 'with --stdin, fields end with NUL' },
  },
  *run(repo, options, operands) {
    if (
      options.stdin ? operands.length > 0 || options.delete : operands.length < (options.delete ? 1 : 2) || options.nul
    )
      throw new UsageError('needs a name with an object or -d, or --stdin');
    const commit = (changes: Change[]): void => applyChanges(repo, changes, options.message, options.createReflog);
    if (options.stdin) return yield* runTransactions(repo, options, commit);
    commit([yield* changeOf(repo, [options.delete ? 'delete' : 'update', ...operands], options.noDeref)]);
  },
});
