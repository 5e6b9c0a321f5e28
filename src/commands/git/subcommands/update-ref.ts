import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { splitLines } from '../../../text/lines.ts';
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
  /** NO_OID deletes the reference. */
  readonly oid: string | undefined;
  /** What it must be now. NO_OID says that it must not exist. */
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
      const reason =
        expected === NO_OID
          ? 'reference already exists'
          : present === NO_OID
            ? `unable to resolve reference '${ref}'`
            : `is at ${present} but expected ${expected}`;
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

/** The commands on standard input, each as its words. */
function commandsIn(text: string, nul: boolean): (string | undefined)[][] {
  if (!nul)
    return splitLines(text).map((line) => {
      if (/^(\s|$)/.test(line)) throw fatal(line ? `whitespace before command: ${line}` : 'empty command in input');
      return line.split(' ').map(unquotePath);
    });
  const fields = text.split('\0').slice(0, -1);
  const commands: (string | undefined)[][] = [];
  for (let field = fields.shift(); field !== undefined; field = fields.shift()) {
    const [verb, name] = field.split(' ');
    if (fields.length < VALUE_COUNTS[verb]) throw fatal(`${field}: unexpected end of input`);
    const values = fields.splice(0, VALUE_COUNTS[verb] ?? 0);
    commands.push([
      verb,
      name,
      ...values.map((value, at) => (value || (verb === 'update' && at === 0) ? value : undefined)),
    ]);
  }
  return commands;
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
    const commands = options.stdin
      ? commandsIn(yield* repo.proc.stdin.readAllText(), options.nul)
      : [[options.delete ? 'delete' : 'update', ...operands]];
    const changes: Change[] = [];
    let [isExplicit, noDeref] = [false, options.noDeref];
    for (const words of commands) {
      const [verb = '', argument] = words;
      if (verb === 'option' && argument !== 'no-deref') throw fatal(`option unknown: ${argument}`);
      if (verb in VALUE_COUNTS) changes.push(yield* changeOf(repo, words, noDeref));
      else if (verb === 'prepare') checkChanges(repo, changes);
      else if (verb === 'commit') applyChanges(repo, changes.splice(0), options.message, options.createReflog);
      else if (verb === 'abort') changes.length = 0;
      else if (verb !== 'start' && verb !== 'option') throw fatal(`unknown command: ${words.join(' ')}`);
      noDeref = options.noDeref || verb === 'option';
      if (verb in VALUE_COUNTS || verb === 'option') continue;
      isExplicit = true;
      repo.print(`${verb}: ok\n`);
    }
    if (!isExplicit) applyChanges(repo, changes, options.message, options.createReflog);
  },
});
