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
        const conversion = { from, to, skips, transliterates, lostAny: false };
        let [rest, position] = [NO_BYTES, 0];
        for (let block = yield* input.read(); block; block = yield* input.read()) {
          const bytes = rest.length > 0 ? concatBytes([rest, block]) : block;
          const { at, isStuck } = convertBlock(conversion, bytes, converted);
          output ??= target === '-' ? proc.stdout : yield* proc.create(target);
          yield* output.write(converted.take());
          position += at;
          if (isStuck) throw new CommandError(`illegal input sequence at position ${position}`);
          rest = bytes.subarray(at);
        }
        if (conversion.lostAny && !omit) throw new CommandError(`illegal input sequence at position ${position}`);
        if (rest.length > 0) throw new CommandError('incomplete character or shift sequence at end of buffer');
      },
      (name) => `cannot open input file \`${name}'`,
    );
    if (!output && target !== '-' && !proc.failed) yield* proc.create(target);
  },
});

interface Conversion {
  readonly from: Charset;
  readonly to: Charset;
  readonly skips: boolean;
  readonly transliterates: boolean;
  lostAny: boolean;
}

/**
 * Converts as far as it can, and returns that offset. `isStuck` says that the character there cannot be converted;
 * otherwise it is only incomplete.
 */
function convertBlock(conversion: Conversion, bytes: Uint8Array, out: ByteBuffer): { at: number; isStuck: boolean } {
  const { from, to, skips, transliterates } = conversion;
  const copiesAscii = from.keepsAscii && to.keepsAscii;
  let at = 0;
  while (at < bytes.length) {
    if (copiesAscii && bytes[at] < 0x80) {
      at = copyAscii(bytes, at, out);
      continue;
    }
    const found = from.read(bytes, at);
    if (found === 'incomplete') break;
    const isDone =
      found !== 'invalid' &&
      (found.point === undefined ||
        to.write(out, found.point) ||
        (transliterates && writeLookalike(out, to, found.point)));
    conversion.lostAny ||= !isDone;
    if (!isDone && !skips) return { at, isStuck: true };
    at += found === 'invalid' ? 1 : found.length;
  }
  return { at, isStuck: false };
}

/** Gives where the run of ASCII ends. */
function copyAscii(bytes: Uint8Array, start: number, out: ByteBuffer): number {
  out.makeRoom(bytes.length - start);
  const target = out.bytes;
  let { length } = out;
  let at = start;
  while (at < bytes.length && bytes[at] < 0x80) target[length++] = bytes[at++];
  out.length = length;
  return at;
}

function writeLookalike(out: ByteBuffer, charset: Charset, point: number): true {
  const char = String.fromCodePoint(point);
  const plain = LOOKALIKES.get(char) ?? char.normalize('NFKD').replace(/[\p{M}\u200b\u2060\ufeff]/gu, '');
  for (const letter of /^[ -~]*$/.test(plain) ? plain : '?') charset.write(out, letter.charCodeAt(0));
  return true;
}
