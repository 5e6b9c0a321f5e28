// `npm pkg`.
import { joinPath } from '../../../fs/paths.ts';
import { CommandError, type Process, UsageError } from '../../../kernel/index.ts';
import { findPackage, formatLike } from './package.ts';

type Fields = Record<string, unknown>;

/** `a.b` and `a[b]` are the same, and `a[]` is the place after an array's last item. */
const stepsOf = (key: string): string[] =>
  Array.from(key.matchAll(/\[([^\]]*)\]|[^.[]+/g), ([bare, inner]) => inner ?? bare);

const own = (fields: unknown, step: string): unknown =>
  typeof fields === 'object' && fields && Object.hasOwn(fields, step) ? (fields as Fields)[step] : undefined;

const valueAt = (manifest: Fields, steps: readonly string[]): unknown => steps.reduce<unknown>(own, manifest);

/** A copy of `fields` with `value` at the path. `undefined` removes the field. */
function withValue(fields: unknown, [step, ...rest]: readonly string[], value: unknown): unknown {
  if (step === undefined) return value;
  if (fields !== undefined && typeof fields !== 'object')
    throw new CommandError(`cannot set ${step} in ${JSON.stringify(fields)}`);
  const inner = withValue(own(fields, step), rest, value);
  if (!Array.isArray(fields) && (fields || !/^\d*$/.test(step))) return { ...fields, [step]: inner };
  if (!/^\d*$/.test(step)) throw new CommandError(`cannot set ${step} in an array`);
  return ((fields ?? []) as unknown[]).toSpliced(
    step ? Number(step) : Infinity,
    1,
    ...(inner === undefined ? [] : [inner]),
  );
}

function assign(manifest: unknown, assignment: string, isJson: boolean): unknown {
  const [, key, text] = /^([^=]+)=(.+)$/s.exec(assignment) ?? [];
  if (!key) throw new UsageError('pkg set expects KEY=VALUE');
  try {
    return withValue(manifest, stepsOf(key), isJson ? JSON.parse(text) : text);
  } catch (error) {
    throw error instanceof SyntaxError ? new CommandError(`${key}: ${error.message}`) : error;
  }
}

/** What npm shows for a list of fields: everything for none, the bare value for one, and an object for several. */
export function selectFields(all: object, keys: readonly string[], lookUp: (key: string) => unknown): unknown {
  if (keys.length === 0) return all;
  return keys.length === 1 ? lookUp(keys[0]) : Object.fromEntries(keys.map((key) => [key, lookUp(key)]));
}

export function editFields({ fs, stdout }: Process, [action, ...keys]: readonly string[], isJson: boolean): void {
  const { directory, manifest } = findPackage(fs);
  if (action === 'get') {
    const shown = selectFields(manifest, keys, (key) => valueAt(manifest, stepsOf(key))) ?? {};
    stdout.print(`${JSON.stringify(shown, null, 2)}\n`);
    return;
  }
  if ((action !== 'set' && action !== 'delete') || keys.length === 0)
    throw new UsageError('pkg expects get [KEY]..., set KEY=VALUE... or delete KEY...');
  const edited = keys.reduce<unknown>((fields, key) => {
    if (action === 'set') return assign(fields, key, isJson);
    return valueAt(fields as Fields, stepsOf(key)) === undefined ? fields : withValue(fields, stepsOf(key), undefined);
  }, manifest);
  const path = joinPath(directory, 'package.json');
  fs.writeFile(path, formatLike(fs, path, edited));
}
