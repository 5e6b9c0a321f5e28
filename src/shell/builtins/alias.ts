import { sortTexts } from '../../text/characters.ts';
import { singleQuote } from '../../text/quote.ts';

import { BuiltinUsage, defineBuiltin, forEachOperand, printLines } from './define.ts';

export const alias = defineBuiltin({
  name: 'alias',
  usage: '[-p] [name[=value] ... ]',
  summary: 'Define or list aliases.',
  flags: 'p',
  run(sh, operands, flags) {
    const listed = operands.length === 0 || flags.has('p') ? sortTexts([...sh.aliases.keys()]) : [];
    return forEachOperand(sh, 'alias', [...listed, ...operands], (operand) => {
      const equals = operand.indexOf('=', 1);
      const name = equals < 0 ? operand : operand.slice(0, equals);
      const value = sh.aliases.get(name);
      if (equals < 0 && value === undefined) return `${name}: not found`;
      if (/[\s/$`'"\\|&;()<>]/.test(name)) return `\`${name}': invalid alias name`;
      if (equals >= 0) sh.setAlias(name, operand.slice(equals + 1));
      else printLines(sh, [`alias ${name[0] === '-' ? '-- ' : ''}${name}=${singleQuote(value ?? '')}`]);
      return undefined;
    });
  },
});

export const unalias = defineBuiltin({
  name: 'unalias',
  usage: '[-a] name [name ...]',
  summary: 'Remove aliases.',
  flags: 'a',
  run(sh, names, flags) {
    if (names.length === 0 && !flags.has('a')) throw new BuiltinUsage();
    return forEachOperand(sh, 'unalias', flags.has('a') ? [...sh.aliases.keys()] : names, (name) => {
      if (!sh.aliases.has(name)) return `${name}: not found`;
      sh.setAlias(name);
      return undefined;
    });
  },
});
