import { checkStringLength } from '../../kernel/index.ts';
import { resolveEscapes } from '../../text/escapes.ts';
import { defineBuiltin } from './define.ts';

export const echo = defineBuiltin({
  name: 'echo',
  usage: '[-neE] [arg ...]',
  summary: 'Print the arguments. -n leaves out the newline, and -e reads backslash escapes.',
  run(sh, args) {
    let first = 0;
    let ending = '\n';
    let escapes = sh.options.xpg_echo;
    for (; args[first]?.[0] === '-' && /^-[neE]+$/.test(args[first]); first++) {
      for (const letter of args[first].slice(1)) {
        if (letter === 'n') ending = '';
        else escapes = letter === 'e';
      }
    }
    let line = args[first] ?? '';
    for (let i = first + 1; i < args.length; i++) {
      checkStringLength(sh.proc.limits, line.length + args[i].length);
      line += ` ${args[i]}`;
    }
    const resolved = escapes ? resolveEscapes(line, 'echo') : undefined;
    sh.proc.stdout.print((resolved?.text ?? line) + (resolved?.stopped ? '' : ending));
    return 0;
  },
});
