import { type Task, UsageError } from '../../../kernel/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { findObject, requireObject } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lsTree } from './ls-tree.ts';

const FORMAT = { value: 'FORMAT', implied: '%(objectname) %(objecttype) %(objectsize)' } as const;

function* answerEach(repo: Repository, format: string, withBodies: boolean): Task {
  const { stdin, stdout } = repo.proc;
  for (let line = yield* stdin.readLine(); line !== null; line = yield* stdin.readLine()) {
    const text = withoutNewline(line);
    const [name, rest = ''] = format.includes('%(rest)') ? text.split(/[ \t]+(.*)/s) : [text];
    const oid = yield* findObject(repo, name);
    const object = oid && repo.objects.has(oid) && repo.objects.open(oid);
    const fields: Record<string, unknown> = object
      ? { objectname: oid, objecttype: object.type, objectsize: object.size, rest }
      : {};
    const fill = (_: string, field: string): string => {
      if (!Object.hasOwn(fields, field)) throw fatal(`unknown format element: ${field}`);
      return `${fields[field]}`;
    };
    yield* stdout.write(`${object ? format.replace(/%\((.*?)\)/g, fill) : `${name} missing`}\n`);
    if (!object || !withBodies) continue;
    yield* stdout.write(yield* object.read());
    yield* stdout.write('\n');
  }
}

export const catFile = defineSubcommand({
  name: 'cat-file',
  summary: 'Print an object, its type or its size.',
  usage: '[TYPE] OBJECT',
  needs: 'repository',
  operands: [0, 2],
  options: {
    pretty: { short: 'p', long: false, help: 'print the content' },
    type: { short: 't', long: false, help: 'print the type' },
    size: { short: 's', long: false, help: 'print the size' },
    exists: { short: 'e', long: false, help: 'only check that it exists' },
    batch: { ...FORMAT, help: 'print the objects named on standard input' },
    batchCheck: { ...FORMAT, help: 'as --batch, without content' },
  },
  *run(repo, { pretty, type, size, exists, batch, batchCheck }, operands) {
    const format = batch ?? batchCheck;
    if (format !== undefined) return yield* answerEach(repo, format, batch !== undefined);
    if (operands.length !== (pretty || type || size || exists ? 1 : 2))
      throw new UsageError('needs an object, and a type or an option');
    const [name, wanted] = operands.toReversed();
    const oid = yield* requireObject(
      repo,
      name,
      wanted,
      name.includes(':') ? undefined : fatal(`Not a valid object name ${name}`),
    );
    if (exists) return repo.objects.has(oid) ? 0 : 1;
    const object = repo.objects.open(oid);
    if (type || size) return repo.print(`${type ? object.type : object.size}\n`);
    return yield* pretty && object.type === 'tree'
      ? lsTree.main(repo, ['--full-tree', oid])
      : repo.proc.stdout.write(yield* object.read());
  },
});
