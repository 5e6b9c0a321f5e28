import { settle, type Task } from '../../kernel/index.ts';
import { locate, meansAll } from '../expand/locate.ts';
import { IndexedArray } from '../state/arrays.ts';
import { AssignmentError } from '../state/errors.ts';
import { isBadKey, resolveName } from '../state/places.ts';
import { isAssociative, isReference } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { ARRAY, READONLY } from '../state/variables.ts';
import { arrayOf, unsetVariable } from '../state/write.ts';
import { parseReference } from '../syntax/fragments.ts';
import { BuiltinError, type BuiltinFlags, defineBuiltin } from './define.ts';

function unsetFunction(sh: ShellState, name: string): void {
  if ((sh.functions.get(name)?.flags ?? 0) & READONLY)
    throw new AssignmentError(`${name}: cannot unset: readonly function`);
  sh.setFunction(name);
}

function* unsetElement(sh: ShellState, name: string, subscript: string): Task {
  const flags = sh.variables.get(name)?.flags;
  if (flags === undefined) return;
  if (flags & READONLY) throw new AssignmentError(`${name}: cannot unset: readonly variable`);
  if (meansAll(subscript) && flags & ARRAY && !isAssociative(sh, name)) {
    sh.variables.edit(name).value = new IndexedArray();
    return;
  }
  const { key } = yield* settle(locate(sh, name, subscript));
  if (!(flags & ARRAY)) {
    if (key !== 0) throw new AssignmentError(`${name}: not an array variable`);
    unsetVariable(sh, name);
    return;
  }
  if (isBadKey(key)) throw new AssignmentError(`[${subscript}]: bad array subscript`);
  const array = arrayOf(sh.variables.edit(name));
  if (array instanceof IndexedArray) array.delete(Number(key));
  else array.delete(String(key));
}

function* unsetOne(sh: ShellState, operand: string, flags: BuiltinFlags): Task {
  const reference = parseReference(operand);
  const meansVariable = flags.has('v') || flags.has('n');
  if (reference?.rest !== '' && meansVariable) throw new AssignmentError(`\`${operand}': not a valid identifier`);
  if (flags.has('f') || reference?.rest !== '' || (!meansVariable && !sh.variables.get(reference.name))) {
    if (sh.functions.has(operand)) unsetFunction(sh, operand);
  } else if (flags.has('n')) {
    if (isReference(sh, operand)) unsetVariable(sh, operand);
  } else {
    const { name, subscript } = resolveName(sh, reference.name, reference.subscript);
    if (subscript === undefined) unsetVariable(sh, name);
    else yield* unsetElement(sh, name, subscript);
  }
}

export const unset = defineBuiltin({
  name: 'unset',
  usage: '[-f] [-v] [-n] [name ...]',
  summary: 'Remove variables, array elements or functions.',
  special: true,
  flags: 'fvn',
  *run(sh, operands, flags) {
    if (flags.has('f') && flags.has('v'))
      throw new BuiltinError('cannot simultaneously unset a function and a variable');
    let status = 0;
    for (const operand of operands) {
      try {
        yield* unsetOne(sh, operand, flags);
      } catch (error) {
        if (!(error instanceof AssignmentError)) throw error;
        sh.report(`unset: ${error.message}`);
        status = 1;
      }
    }
    return status;
  },
});
