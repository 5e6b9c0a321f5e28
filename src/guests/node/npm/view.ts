// `npm view`.

import { type Process, type Task, UsageError } from '../../../kernel/index.ts';
import { selectFields } from './fields.ts';
import type { NpmOptions } from './options.ts';
import { Registry, readSettings } from './registry.ts';
import { splitArgument } from './spec.ts';

export function* viewPackage(proc: Process, [argument = '', ...fields]: readonly string[], options: NpmOptions): Task {
  const [name, wanted] = splitArgument(argument);
  if (!name) throw new UsageError('view expects NAME[@VERSION] [FIELD]...');
  const settings = readSettings(proc, proc.fs.getcwd());
  const registry = new Registry(proc, options.registry ? settings.set('registry', options.registry) : settings);
  try {
    const packument = yield* proc.await(registry.packument(name, 'application/json'));
    const all = {
      ...(yield* proc.await(registry.pick(name, wanted || 'latest'))),
      ...packument,
      versions: Object.keys(packument.versions),
    };
    const shown = selectFields(all, fields, (field) =>
      field.split('.').reduce<unknown>((value, step) => Reflect.get(Object(value), step), all),
    );
    if (shown !== undefined)
      proc.stdout.print(`${typeof shown === 'string' && !options.json ? shown : JSON.stringify(shown, null, 2)}\n`);
  } finally {
    registry.close();
  }
}
