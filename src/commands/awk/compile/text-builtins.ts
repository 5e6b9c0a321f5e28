// The built-in functions on text that never pause.
import { characterCount, toLower, toUpper } from '../../../text/characters.ts';
import type { Match, Regex } from '../../../text/regex/index.ts';
import { CharacterCursor } from '../execution/characters.ts';
import { sprintf } from '../execution/format.ts';
import type { ProgramState } from '../execution/program-state.ts';
import { AwkArray, InputText } from '../execution/values.ts';
import { WHOLE_RECORD } from '../syntax/tree.ts';
import { numeric, textual } from './compiled.ts';
import type { InlineBuiltin } from './expressions.ts';

const positionIn = (text: string, offset: number): number => characterCount(text.slice(0, offset)) + 1;

/** Fills the third argument of `match` with each group's text, start and length. */
function describeGroups(state: ProgramState, array: AwkArray, text: string, { groups }: Match, regex: Regex): void {
  regex.groupStarts(text).forEach((start, i) => {
    const group = groups[i];
    if (start === undefined || group === undefined) return;
    array.put(i, new InputText(group));
    array.put(`${i}${state.subscriptSeparator}start`, positionIn(text, start));
    array.put(`${i}${state.subscriptSeparator}length`, characterCount(group));
  });
}

const mapping =
  (convert: (text: string) => string): InlineBuiltin =>
  (compiler, [subject]) => {
    const text = compiler.text(subject);
    return textual(() => compiler.state.countText(convert(text())));
  };

export const TEXT_BUILTINS: Readonly<Record<string, InlineBuiltin>> = {
  tolower: mapping(toLower),
  toupper: mapping(toUpper),

  length(compiler, [subject = WHOLE_RECORD]) {
    const value = subject.kind === 'field' ? compiler.text(subject) : compiler.value(subject);
    const cursor = new CharacterCursor(compiler.state.memory);
    return numeric(() => {
      const measured = value();
      return measured instanceof AwkArray ? measured.size : cursor.count(compiler.state.text(measured));
    });
  },

  substr(compiler, args) {
    const text = compiler.text(args[0]);
    const position = compiler.integer(args[1]);
    const length = args[2] ? compiler.integer(args[2]) : () => Infinity;
    const cursor = new CharacterCursor(compiler.state.memory);
    return textual(() => cursor.slice(text(), Math.max(position() || 1, 1) - 1, Math.max(length(), 0)));
  },

  index(compiler, args) {
    const [subject, sought] = args.map((arg) => compiler.text(arg));
    return numeric(() => {
      const text = subject();
      const offset = compiler.state.ignoreCase ? toLower(text).indexOf(toLower(sought())) : text.indexOf(sought());
      return offset < 0 ? 0 : positionIn(text, offset);
    });
  },

  sprintf(compiler, args) {
    const { state } = compiler;
    const format = compiler.text(args[0]);
    const values = args.slice(1).map((arg) => compiler.scalar(arg));
    return textual(() =>
      state.countText(
        sprintf(
          state,
          format(),
          values.map((value) => value()),
        ),
      ),
    );
  },

  match(compiler, args) {
    const { state } = compiler;
    const subject = compiler.text(args[0]);
    const pattern = compiler.regex(args[1]);
    const array = args[2] && compiler.array(args[2]);
    const start = state.global('RSTART');
    const length = state.global('RLENGTH');
    return numeric(() => {
      const text = subject();
      const regex = pattern();
      const match = regex.exec(text);
      array?.().clear();
      if (array && match) describeGroups(state, array(), text, match, regex);
      length.value = match ? characterCount(match.groups[0] as string) : -1;
      start.value = match ? positionIn(text, match.start) : 0;
      return start.value;
    });
  },
};
