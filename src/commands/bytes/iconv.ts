import { CommandError, defineCommand, forEachInput, type Output, UsageError } from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { concatBytes, NO_BYTES } from '../../text/bytes.ts';
import type { Charset } from '../shared/charsets.ts';

/** For `//TRANSLIT`, beside what dropping accents gives. */
const LOOKALIKES = new Map(
  `ß:ss æ:ae Æ:AE œ:oe Œ:OE ø:o Ø:O ł:l Ł:L đ:d Đ:D ð:d Ð:D þ:th Þ:TH ı:i €:EUR £:GBP ¥:JPY ¢:c ©:(C) ®:(R) ™:(TM) µ:u ‘:' ’:' ‚:, “:" ”:" „:,, «:<< »:>> ‹:< ›:> ‐:- –:- —:-- −:- •:o ·:. ×:x ÷:/ ±:+/- →:-> ←:<- ≤:<= ≥:>= ≠:!=`
    .split(' ')
    .map((pair) => [pair[0], pair.slice(2)]),
);

const NAMES = `UTF-8 UTF-16 UTF-16BE UTF-16LE UTF-32 UTF-32BE UTF-32LE ASCII ISO-8859-1 ISO-8859-2 ISO-8859-5 ISO-8859-7 ISO-8859-15 CP1250 CP1251 CP1252 KOI8-R MACINTOSH SHIFT_JIS EUC-JP EUC-KR GBK BIG5`;

export const iconv = defineCommand({
  name: 'iconv',
  summary: 'Convert text from one encoding to another.',
  options: {
    fromCode: { short: 'f', value: 'NAME', default: 'UTF-8', help: "the input's encoding" },
    toCode: { short: 't', value: 'NAME', default: 'UTF-8', help: "the output's encoding" },
    omit: { short: 'c', long: false, help: 'leave out what cannot be converted' },
    list: { short: 'l', help: 'list the common encodings' },
    output: { short: 'o', value: 'FILE', help: 'write to FILE' },
    silent: { short: 's', help: 'changes nothing, as in GNU iconv' },
  },
  notes: 'After the name for -t, //TRANSLIT puts in similar characters for missing ones, and //IGNORE leaves them out.',
  *run(proc, { fromCode, toCode, omit, list, output: target = '-' }, operands) {
    if (list) return proc.stdout.print(`${NAMES.replaceAll(' ', '//\n')}//\n`);
    const { findCharset } = yield* proc.await(import('../shared/charsets.ts'));
    const [fromName, toName] = [fromCode, toCode].map((code) => code.split('/')[0]);
    const to = findCharset(toName);
    if (!findCharset(fromName)) throw new UsageError(`conversion from \`${fromCode}' is not supported`);
    if (!to) throw new UsageError(`conversion to \`${toCode}' is not supported`);
    const skips = omit || /\/.*IGNORE/i.test(toCode);
    const transliterates = /\/.*TRANSLIT/i.test(toCode);
    const converted = new ByteBuffer();
    let output: Output | undefined;
    yield* forEachInput(
      proc,
      operands,
      function* (input) {
        const from = findCharset(fromName) as Charset;
        let [rest, position, lostAny] = [NO_BYTES, 0, false];
        for (let block = yield* input.read(); block; block = yield* input.read()) {
          const bytes = concatBytes([rest, block]);
          let [at, isStuck] = [0, false];
          while (at < bytes.length && !isStuck) {
            const found = from.read(bytes, at);
            if (found === 'incomplete') break;
            const { point, length } = found === 'invalid' ? { point: undefined, length: 1 } : found;
            const isDone =
              found !== 'invalid' &&
              (point === undefined ||
                to.write(converted, point) ||
                (transliterates && writeLookalike(converted, to, point)));
            lostAny ||= !isDone;
            if (isDone || skips) at += length;
            else isStuck = true;
          }
          output ??= target === '-' ? proc.stdout : yield* proc.create(target);
          yield* output.write(converted.take());
          position += at;
          if (isStuck) throw new CommandError(`illegal input sequence at position ${position}`);
          rest = bytes.subarray(at);
        }
        if (lostAny && !omit) throw new CommandError(`illegal input sequence at position ${position}`);
        if (rest.length > 0) throw new CommandError('incomplete character or shift sequence at end of buffer');
      },
      (name) => `cannot open input file \`${name}'`,
    );
    if (!output && target !== '-' && !proc.failed) yield* proc.create(target);
  },
});

function writeLookalike(out: ByteBuffer, charset: Charset, point: number): true {
  const char = String.fromCodePoint(point);
  const plain = LOOKALIKES.get(char) ?? char.normalize('NFKD').replace(/[\p{M}\u200b\u2060\ufeff]/gu, '');
  for (const letter of /^[ -~]*$/.test(plain) ? plain : '?') charset.write(out, letter.charCodeAt(0));
  return true;
}
