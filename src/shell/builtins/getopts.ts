import { settle } from '../../kernel/index.ts';
import { assignTo } from '../expand/locate.ts';
import { getText } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { store, unsetVariable } from '../state/write.ts';
import { BuiltinUsage, defineBuiltin } from './define.ts';

/** Takes the next option, moves OPTIND on, and gives the values for the variable and for OPTARG. */
function nextOption(
  sh: ShellState,
  spec: string,
  args: readonly string[],
): { letter: string; argument?: string } | undefined {
  const index = Math.max(Number(getText(sh, 'OPTIND')) || 1, 1);
  let offset = sh.optionCursor?.index === index ? sh.optionCursor.offset : 1;
  const arg = args[index - 1] ?? '';
  const moveTo = (next: number): void => {
    store(sh, 'OPTIND', undefined, String(next));
    sh.optionCursor = next === index ? { index, offset } : undefined;
  };
  if (offset >= arg.length) offset = 1;
  if (arg[0] !== '-' || arg === '-' || arg === '--') {
    moveTo(Math.min(arg === '--' ? index + 1 : index, args.length + 1));
    return undefined;
  }
  const letter = arg[offset++];
  const isKnown = letter !== ':' && spec.includes(letter);
  const takesValue = isKnown && spec.includes(`${letter}:`);
  const attached = arg.slice(offset);
  const argument = takesValue ? attached || args[index] : undefined;
  const finishesWord = takesValue || !attached;
  const takesNextWord = !attached && argument !== undefined;
  moveTo(index + (finishesWord ? 1 : 0) + (takesNextWord ? 1 : 0));
  if (isKnown && (!takesValue || argument !== undefined)) return { letter, argument };
  if (spec[0] === ':') return { letter: isKnown ? ':' : '?', argument: letter };
  if (getText(sh, 'OPTERR') !== '0')
    sh.proc.printError(
      `${sh.scriptName}: ${isKnown ? 'option requires an argument' : 'illegal option'} -- ${letter}\n`,
    );
  return { letter: '?' };
}

export const getopts = defineBuiltin({
  name: 'getopts',
  usage: 'optstring name [arg ...]',
  summary: 'Take the next option from the positional parameters.',
  flags: '',
  *run(sh, [spec, name, ...args]) {
    if (name === undefined) throw new BuiltinUsage();
    const option = nextOption(sh, spec, args.length > 0 ? args : sh.args.all);
    if (option?.argument === undefined) unsetVariable(sh, 'OPTARG');
    else store(sh, 'OPTARG', undefined, option.argument);
    yield* settle(assignTo(sh, name, option?.letter ?? '?'));
    return option ? 0 : 1;
  },
});
