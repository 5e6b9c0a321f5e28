import { defineCommand, forEachInput, type Input, type OptionValues, type Process } from '../../kernel/index.ts';
import { encode } from '../../text/codec.ts';
import { quoteIfNeeded, showByte } from '../../text/quote.ts';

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

export const cat = defineCommand({
  name: 'cat',
  summary: 'Print files one after another.',
  options,
  *run(proc, flags, operands, given) {
    const decorate = given.some(({ key }) => key !== 'unbuffered') ? createDecorator(flags) : undefined;
    yield* forEachInput(proc, operands, function* (input) {
      if (feedsItself(proc, input)) return proc.fail(`${quoteIfNeeded(input.name)}: input file is output file`);
      for (;;) {
        const block = decorate ? yield* input.readText() : yield* input.read();
        if (block === null) return;
        yield* proc.stdout.write(decorate && typeof block === 'string' ? decorate(block) : block);
      }
    });
  },
});

function feedsItself(proc: Process, { file: { inode } }: Input): boolean {
  return inode.type === 'file' && inode.size > 0 && inode === proc.fds.find(1)?.inode;
}

/** Gives a function for one block after another: a line may span blocks, and files too. */
function createDecorator(flags: OptionValues<typeof options>): (block: string) => string {
  const ends = flags.showAll || flags.showEnds || flags.endsAndNonprinting;
  const tabs = flags.showAll || flags.showTabs || flags.tabsAndNonprinting;
  const nonprinting = flags.showAll || flags.showNonprinting || flags.endsAndNonprinting || flags.tabsAndNonprinting;
  let lineNumber = 0;
  let atLineStart = true;
  let afterBlank = false;

  return (block) => {
    let text = tabs ? block.replaceAll('\t', '^I') : block;
    if (nonprinting) text = text.replace(/[^\t\n -~]+/g, (run) => Array.from(encode(run), showByte).join(''));
    if (ends) text = text.replaceAll('\r\n', '^M\n');
    let shown = '';
    text.split('\n').forEach((line, index, lines) => {
      const complete = index < lines.length - 1;
      if (line === '' && !complete) return;
      const blank = atLineStart && line === '';
      if (blank && afterBlank && flags.squeezeBlank) return;
      const numbered = atLineStart && (flags.numberNonblank ? !blank : flags.number);
      if (numbered) shown += `${String(++lineNumber).padStart(6)}\t`;
      shown += complete ? `${line}${ends ? '$' : ''}\n` : line;
      afterBlank = blank;
      atLineStart = complete;
    });
    return shown;
  };
}
