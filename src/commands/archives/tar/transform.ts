import { loadRegex } from '../../../kernel/command/regex.ts';
import { CommandError, type Process, type Task } from '../../../kernel/index.ts';
import { type Match, RegexSyntaxError } from '../../../text/regex/index.ts';

/** `scope` is `r` for a member's name, `s` for a symbolic link's target and `h` for a hard link's. */
export type NameTransform = (name: string, scope: 'r' | 's' | 'h') => string;

const SUBSTITUTION = /s(.)((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1([gixrRsShH\d]*)(?:;|$)/gsy;

/** Compiles the expressions of `--transform`. */
export function* compileTransform(proc: Process, expressions: string[]): Task<NameTransform> {
  const steps: NameTransform[] = [];
  for (const expression of expressions) {
    if (expression.replace(SUBSTITUTION, '') !== '')
      throw new CommandError(`Invalid transform expression: ${expression}`);
    for (const [, , pattern, replacement, flags] of expression.matchAll(SUBSTITUTION)) {
      if (/\\[LUEul]/.test(replacement))
        throw new CommandError('Changes of case are not supported in a transform expression');
      steps.push(yield* compileStep(proc, pattern, replacement, flags));
    }
  }
  return (name, scope) => steps.reduce((text, step) => step(text, scope), name);
}

function* compileStep(proc: Process, pattern: string, replacement: string, flags: string): Task<NameTransform> {
  const first = Number(/\d+/.exec(flags)?.[0] ?? 1);
  const last = flags.includes('g') ? Infinity : first;
  const expand = ({ groups }: Match): string =>
    replacement.replace(/&|\\(.)/gs, (_whole, escaped = '0') =>
      /\d/.test(escaped) ? (groups[escaped] ?? '') : escaped,
    );
  try {
    const regex = yield* loadRegex(proc, pattern, {
      dialect: flags.includes('x') ? 'extended' : 'basic',
      ignoreCase: flags.includes('i'),
    });
    return (name, scope) => {
      if (flags.includes(scope.toUpperCase())) return name;
      let result = '';
      let copied = 0;
      for (let match = regex.exec(name), count = 1; match && count <= last; match = regex.next(name, match), count++) {
        if (count < first) continue;
        result += name.slice(copied, match.start) + expand(match);
        copied = match.end;
      }
      return result + name.slice(copied);
    };
  } catch (error) {
    throw error instanceof RegexSyntaxError
      ? new CommandError(`Invalid transform expression: ${error.message}`)
      : error;
  }
}
