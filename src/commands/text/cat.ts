import { defineCommand, forEachInput, type Input, type OptionValues, type Process } from '../../kernel/index.ts';
import { quoteIfNeeded } from '../../text/quote.ts';

const options = {
  showAll: { short: 'A', help: 'the same as -vET' },
  numberNonblank: { short: 'b', help: 'number the lines that are not empty' },
  endsAndNonprinting: { short: 'e', long: false, help: 'the same as -vE' },
  showEnds: { short: 'E', help: 'mark the end of each line with $' },
  number: { short: 'n', help: 'number all lines' },
  squeezeBlank: { short: 's', help: 'print one empty line for a run of them' },
  tabsAndNonprinting: { short: 't', long: false, help: 'the same as -vT' },
  showTabs: { short: 'T', help: 'show tabs as ^I' },
  unbuffered: { short: 'u', long: false, help: 'output is always live, so this changes nothing' },
  showNonprinting: { short: 'v', help: 'show control characters as ^X and high bytes as M-X' },
} as const;

export type CatFlags = OptionValues<typeof options>;

export const cat = defineCommand({
  name: 'cat',
  summary: 'Print files one after another.',
  options,
  *run(proc, flags, operands, given) {
    const isPlain = given.every(({ key }) => key === 'unbuffered');
    // Loaded only here, because this family is part of every first result.
    const decorate = isPlain ? undefined : (yield* proc.await(import('./cat-marks.ts'))).createDecorator(flags);
    yield* forEachInput(proc, operands, function* (input) {
      if (feedsItself(proc, input)) return proc.fail(`${quoteIfNeeded(input.name)}: input file is output file`);
      for (let block = yield* input.read(); block; block = yield* input.read()) {
        yield* proc.stdout.write(decorate ? decorate(block) : block);
      }
    });
  },
});

function feedsItself(proc: Process, { file: { inode } }: Input): boolean {
  return inode.type === 'file' && inode.size > 0 && inode === proc.fds.find(1)?.inode;
}
