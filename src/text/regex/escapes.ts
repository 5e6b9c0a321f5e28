// The escapes that sed and awk read as one character, in regexes and in texts alike.
import { byteToText, decode, sequenceLength } from '../codec.ts';

const SYNTAX = {
  sed: /([afnrtv])|x([\da-fA-F]{1,2})|o([0-7]{1,3})|d(\d{1,3})|c(\\\\|[^\\])/y,
  awk: /([abfnrtv])|x([\da-fA-F]{1,2})|([0-7]{1,3})/y,
};

type Language = keyof typeof SYNTAX;

function takeByte(source: string, at: number, language: Language): { byte: number; end: number } | undefined {
  const syntax = SYNTAX[language];
  syntax.lastIndex = at;
  const match = syntax.exec(source);
  if (!match) return undefined;
  const [, letter, hex, octal, decimal, control] = match;
  let byte: number;
  if (letter) byte = 7 + 'abtnvfr'.indexOf(letter);
  else if (control) byte = control.toUpperCase().charCodeAt(0) ^ 64;
  else byte = Number.parseInt(hex ?? octal ?? decimal, hex ? 16 : octal ? 8 : 10);
  return { byte: byte & 255, end: syntax.lastIndex };
}

/** Reads the escape whose backslash is just before `at`. With `joins`, `\xc3\xa9` is the one character `é`. */
export function takeCharacterEscape(
  source: string,
  at: number,
  language: Language,
  joins = true,
): { text: string; end: number } | undefined {
  const first = takeByte(source, at, language);
  if (!first) return undefined;
  const bytes = [first.byte];
  for (let { end } = first; joins && first.byte >= 0xc2 && bytes.length < 4 && source[end] === '\\'; ) {
    const next = takeByte(source, end + 1, language);
    if (!next) break;
    end = next.end;
    const sequence = Uint8Array.of(...bytes, next.byte);
    if (sequenceLength(sequence, 0) > 0) return { text: decode(sequence), end };
    bytes.push(next.byte);
  }
  return { text: byteToText(first.byte), end: first.end };
}
