// The built-in functions on text that never pause.
import { characterCount, toLower, toUpper } from '../../../text/characters.ts';
import type { Match, Regex } from '../../../text/regex/index.ts';
import { CharacterCursor } from '../runtime/characters.ts';
import { sprintf } from '../runtime/format.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { AwkArray, InputText } from '../runtime/values.ts';
import { type Expression, WHOLE_RECORD } from '../syntax/tree.ts';
import { type Compiled, numeric, textual } from './compiled.ts';
import type { ExpressionCompiler } from './expressions.ts';

export type Builtin = (compiler: ExpressionCompiler, args: readonly Expression[]) => Compiled;

const positionIn = (text: string, offset: number): number => characterCount(text.slice(0, offset)) + 1;

function describeGroups(runtime: Runtime, array: AwkArray, text: string, { groups }: Match, regex: Regex): void {
  regex.groupStarts(text).forEach((start, i) => {
    const group = groups[i];
    if (start === undefined || group === undefined) return;
    array.put(i, new InputText(group));
    array.put(`${i}${runtime.subscriptSeparator}start`, positionIn(text, start));
    array.put(`${i}${runtime.subscriptSeparator}length`, characterCount(group));
  });
}

const mapping =
  (convert: (text: string) => string): Builtin =>
  (compiler, [subject]) => {
    const text = compiler.text(subject);
    return textual(() => compiler.runtime.made(convert(text())));
  };

export const TEXT_BUILTINS: Readonly<Record<string, Builtin>> = {
  tolower: mapping(toLower),
  toupper: mapping(toUpper),

  length(compiler, [subject = WHOLE_RECORD]) {
    const value = subject.kind === 'field' ? compiler.text(subject) : compiler.value(subject);
    const cursor = new CharacterCursor(compiler.runtime.memory);
    return numeric(() => {
      const measured = value();
      return measured instanceof AwkArray ? measured.size : cursor.count(compiler.runtime.text(measured));
    });
  },

  substr(compiler, args) {
    const text = compiler.text(args[0]);
    const position = compiler.integer(args[1]);
    const length = args[2] ? compiler.integer(args[2]) : () => Infinity;
    const cursor = new CharacterCursor(compiler.runtime.memory);
    return textual(() => cursor.slice(text(), Math.max(position() || 1, 1) - 1, Math.max(length(), 0)));
  },

  index(compiler, args) {
    const [subject, sought] = args.map((arg) => compiler.text(arg));
    return numeric(() => {
      const text = subject();
      const offset = compiler.runtime.ignoreCase ? toLower(text).indexOf(toLower(sought())) : text.indexOf(sought());
      return offset < 0 ? 0 : positionIn(text, offset);
    });
  },

  sprintf(compiler, args) {
    const { runtime } = compiler;
    const format = compiler.text(args[0]);
    const values = args.slice(1).map((arg) => compiler.scalar(arg));
    return textual(() =>
      runtime.made(
        sprintf(
          runtime,
          format(),
          values.map((value) => value()),
        ),
      ),
    );
  },

  match(compiler, args) {
    const { runtime } = compiler;
    const subject = compiler.text(args[0]);
    const pattern = compiler.regex(args[1]);
    const array = args[2] && compiler.array(args[2]);
    const start = runtime.global('RSTART');
    const length = runtime.global('RLENGTH');
    return numeric(() => {
      const text = subject();
      const regex = pattern();
      const match = regex.exec(text);
      array?.().clear();
      if (array && match) describeGroups(runtime, array(), text, match, regex);
      length.value = match ? characterCount(match.groups[0] as string) : -1;
      start.value = match ? positionIn(text, match.start) : 0;
      return start.value;
    });
  },
};
