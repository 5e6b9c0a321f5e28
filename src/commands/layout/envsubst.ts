import { checkStringLength, defineCommand, UsageError } from '../../kernel/index.ts';
import { toByteString } from '../../text/byte-strings.ts';
import { joinLines } from '../../text/lines.ts';
import { mapLines } from './map-lines.ts';

const REFERENCE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;

export const envsubst = defineCommand({
  name: 'envsubst',
  summary: 'Copy standard input, with values from the environment for $NAME and ${NAME}.',
  usage: '[OPTION] [TEXT]',
  operands: [0, 1],
  options: { variables: { short: 'v', help: 'only list the variables in TEXT' } },
  notes: 'With TEXT, only the variables that it mentions are replaced.',
  *run(proc, { variables }, operands) {
    const names =
      operands.length > 0
        ? Array.from(operands[0].matchAll(REFERENCE), ([, bare, braced]) => bare ?? braced)
        : undefined;
    if (variables && !names) throw new UsageError('missing arguments');
    if (variables && names) return proc.stdout.print(joinLines(names));
    yield* mapLines(proc, [], (line) => {
      let { length } = line;
      return line.replace(REFERENCE, (whole, bare, braced) => {
        const value =
          names && !names.includes(bare ?? braced) ? whole : toByteString(proc.env.get(bare ?? braced) ?? '');
        length += value.length;
        checkStringLength(proc.limits, length);
        return value;
      });
    });
  },
});
