import { CommandError, FOR_WRITING, type Process, type Task } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';
import { redirect } from '../shared/launch.ts';

export interface OpensslArguments {
  /** The options by name, in the order given. A flag's value is empty. */
  readonly options: ReadonlyMap<string, string>;
  readonly operands: string[];
}

/** Reads OpenSSL's options, which are words after one dash or two, and end at the first operand. */
export function readArguments(
  args: readonly string[],
  flags: readonly string[],
  valued: readonly string[],
): OpensslArguments {
  const options = new Map<string, string>();
  const rest = [...args];
  while (/^-./.test(rest[0] ?? '')) {
    const [word] = rest.splice(0, 1);
    if (word === '--') break;
    const [, name, attached] = /^--?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const isFlag = flags.includes(name) && attached === undefined;
    if (!isFlag && !valued.includes(name)) throw new CommandError(`option ${word} is not supported`);
    const value = isFlag ? '' : (attached ?? rest.shift());
    if (value === undefined) throw new CommandError(`option ${word} needs a value`);
    options.delete(name);
    options.set(name, value);
  }
  return { options, operands: rest };
}

/** Of options that exclude each other, the last one given. */
export const lastOf = ({ options }: OpensslArguments, names: readonly string[]): string | undefined =>
  [...options.keys()].findLast((name) => names.includes(name));

/** Sends standard output to the file that `-out` names, unless that would empty one of the inputs. */
export function* openOutput(proc: Process, { options }: OpensslArguments, inputs: readonly string[] = []): Task {
  const path = options.get('out') ?? '-';
  if (path === '-') return;
  const target = proc.fs.find(path);
  if (target?.type === 'file' && inputs.some((input) => proc.fs.find(input) === target))
    throw new CommandError(`${quoteName(path)} is both input and output`);
  yield* redirect(proc, 1, path, FOR_WRITING);
}
