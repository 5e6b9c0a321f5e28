import { type DefinedCommand, defineCommand, forEachInput } from '../../kernel/index.ts';

/** A pager whose output is no terminal copies its input, and its options for the screen have no effect. */
const definePager = (name: string, letters: string, long: string[], banner: (file: string) => string): DefinedCommand =>
  defineCommand({
    name,
    summary: 'Print files, as cat does: nothing is paged.',
    options: { screen: { short: letters, long, help: 'options for the screen, which change nothing' } },
    *run(proc, _options, operands) {
      const names = operands.filter((operand) => !operand.startsWith('+'));
      yield* forEachInput(proc, names, function* (input) {
        if (names.length > 1) proc.stdout.print(banner(input.name));
        for (let block = yield* input.read(); block; block = yield* input.read()) yield* proc.stdout.write(block);
      });
    },
  });

export const less = definePager(
  'less',
  'cEeFfGgIiJKMmNnQqRrSsXw',
  ['quit-if-one-screen', 'no-init', 'RAW-CONTROL-CHARS', 'chop-long-lines'],
  () => '',
);
export const more = definePager('more', 'cdeflpu', [], (file) => `::::::::::::::\n${file}\n::::::::::::::\n`);
