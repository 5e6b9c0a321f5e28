import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { failure } from '../errors.ts';
import { forEachListedPath } from '../options.ts';
import { defineSubcommand, NUL } from '../subcommand.ts';
import type { AttributeValue } from '../work/attributes.ts';
import { attributesOf } from '../work/attributes.ts';
import { pathFromTop } from '../work/pathspec.ts';

function spell(value: AttributeValue): string {
  if (typeof value === 'boolean') return value ? 'set' : 'unset';
  return value ?? 'unspecified';
}

export const checkAttr = defineSubcommand({
  name: 'check-attr',
  summary: 'Print the attributes of paths.',
  usage: 'NAME... [--] PATH...',
  needs: 'repository',
  options: {
    all: { short: 'a', help: 'print all that are set or unset' },
    stdin: { help: 'read the paths from standard input' },
    nul: NUL,
  },
  missing: ['--cached'],
  *run(repo, { all, stdin, nul }, operands, { dashes }) {
    const usualCount = stdin ? operands.length : 1;
    const count = dashes ?? (all ? 0 : usualCount);
    const [names, paths] = [operands.slice(0, count), operands.slice(count)];
    if (all === names.length > 0)
      throw new UsageError(all ? 'Attributes and --all both specified' : 'No attribute specified');
    if (stdin === paths.length > 0)
      throw new UsageError(stdin ? "Can't specify files with --stdin" : 'No file specified');
    const invalid = names.find((name) => !/^[\w.][\w.-]*$/.test(name));
    if (invalid !== undefined) throw failure(`${invalid}: not a valid attribute name`, 255);
    function* report(typed: string): Task {
      const attributes = attributesOf(repo, pathFromTop(repo, typed) + (typed.endsWith('/') ? '/' : ''));
      for (const name of all
        ? [...attributes.keys()].filter((one) => attributes.get(one) !== undefined).reverse()
        : names) {
        const value = spell(attributes.get(name));
        yield* repo.proc.stdout.write(
          nul ? `${typed}\0${name}\0${value}\0` : `${repo.quote(typed)}: ${name}: ${value}\n`,
        );
      }
    }
    for (const typed of paths) yield* report(typed);
    if (stdin) yield* forEachListedPath(repo, nul, report);
  },
});
