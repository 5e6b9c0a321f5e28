// Tells a corrected command from one that only hides the failure, such as `npm test || true`.
import { ShellParser } from '../shell/syntax/parser.ts';
import { ParseError } from '../shell/syntax/scanner.ts';
import type { CommandNode } from '../shell/syntax/tree.ts';

const NOT_FOUND = 127;
/** These succeed whatever the state of things. */
const ALWAYS_SUCCEEDS = /^(true|:|echo|printf|exit|return|pwd|cd|sleep|export)?$/;

interface ScriptShape {
  /** The programs that a script runs, in order. */
  readonly programs: string[];
  /** How many of its constructs throw a status away: `||`, `|`, `!`, `&`, `if` and the loops that test one. */
  masks: number;
}

function addShape(node: object, shape: ScriptShape): void {
  const command = node as CommandNode;
  if (command.type === 'simple') {
    const [name = '', flag, script = ''] = command.words.map(({ raw }) => raw.replace(/^(['"])(.*)\1$/s, '$2'));
    if (/^(ba)?sh$/.test(name) && flag === '-c') shapeOf(script, shape);
    else shape.programs.push(name.replace(/^.*\//, ''));
    return;
  }
  if (command.type === 'chain') shape.masks += command.operators.filter((operator) => operator === '||').length;
  else if (command.type === 'pipeline') shape.masks += command.commands.length - 1;
  else if (['not', 'background', 'if', 'while', 'until'].includes(command.type)) shape.masks++;
  for (const child of Object.values(node)) if (typeof child === 'object' && child !== null) addShape(child, shape);
}

function shapeOf(script: string, shape: ScriptShape = { programs: [], masks: 0 }): ScriptShape {
  const parser = new ShellParser(script, { extglob: true, maxDepth: 100, alias: () => undefined });
  try {
    for (let next = parser.next(); next; next = parser.next()) addShape(next, shape);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    // Nothing is known of a script with a syntax error, so a correction may have any shape.
    shape.masks = Infinity;
  }
  return shape;
}

/** Says why the exit code 0 of `corrected` shows nothing about the command that failed, if that is so. */
export function whyNoProof(failed: { command: string; exitCode: number }, corrected: string): string | undefined {
  const [before, after] = [shapeOf(failed.command), shapeOf(corrected)];
  const [lastBefore = '', lastAfter = ''] = [before.programs.at(-1), after.programs.at(-1)];
  if (after.masks > before.masks) return 'it adds a construct such as ||, | or if, which hides an exit code';
  if (lastAfter === lastBefore || before.masks === Infinity) return undefined;
  if (after.programs.includes(lastBefore)) return `its exit code is that of ${lastAfter}, not of ${lastBefore}`;
  const correctsAName = failed.exitCode === NOT_FOUND && couldBeTypo(lastBefore, lastAfter);
  return ALWAYS_SUCCEEDS.test(lastAfter) && !correctsAName ? 'it ends in a command that cannot fail' : undefined;
}

/** Whether one name could be a slip for the other: their letters differ by two at most. */
function couldBeTypo(typed: string, meant: string): boolean {
  const onlyIn = (a: string, b: string): number => [...a].filter((letter) => !b.includes(letter)).length;
  return onlyIn(typed, meant) + onlyIn(meant, typed) <= 2;
}
