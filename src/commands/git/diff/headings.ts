// Which lines start a function: for the headers of hunks, `-W`, `grep -p` and `-L :NAME`.

import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { Task } from '../../../kernel/index.ts';
import { decode, encode } from '../../../text/codec.ts';
import type { Regex, RegexDialect } from '../../../text/regex/index.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { attributeOf } from '../work/attributes.ts';

/** What a header shows of a line, if the line starts a function. */
export type Headings = (line: string) => string | undefined;

const HEADING_BYTES = 80;

/** By the name in a `diff=` attribute. The first group is what shows. */
const LANGUAGES: Record<string, RegExp> = {
  bash: /^\s*((?:function\s+\w+|\w+\s*\(\s*\))\s*(?:\(\s*\)\s*)?(?:\{|\(\(?|\[\[))/,
  cpp: /^(?!\w+:\s*(?:$|\/[/*]))((?:::\s*)?[a-z_].*)/i,
  csharp:
    /^\s*(?!(?:do|while|for|if|else|instanceof|new|return|switch|case|throw|catch|using)\b)((?:[\w<>@.~[\],]+\s+)+[\w<>@.]+\s*\(.*\)|(?:\w+\s+)*(?:class|enum|interface|struct|record|namespace)\s.*)\s*$/,
  css: /^(?!.*[:;]\s*$)([:[@.#]?\w.*)/,
  golang: /^\s*(func\b.*|type\s.*(?:struct|interface)\s*(?:\{\s*)?)/,
  html: /^\s*(<h[1-6](?:\s.*)?>.*)/i,
  java: /^\s*(?!(?:catch|do|for|if|instanceof|new|return|switch|throw|while)\b)((?:[a-z]+\s+)*(?:class|enum|interface)\s.*|(?:[a-z_<>&][\w?&<>.,[\]]*\s+)+[a-z_]\w*\s*\([^;]*)$/i,
  kotlin: /^\s*((?:[a-z]+\s+)*(?:fun|class|interface)\s.*)/,
  markdown: /^( {0,3}#{1,6}\s.*)/,
  perl: /^((?:package|sub|=head\d) .*|(?:BEGIN|END|INIT|CHECK|AUTOLOAD|DESTROY)\s*\{?\s*$)/,
  php: /^\s*((?:(?:public|protected|private|static|abstract|final)\s+)*(?:function|class|enum|interface|trait)\b.*)/,
  python: /^\s*((?:class|(?:async\s+)?def)\s.*)/,
  ruby: /^\s*((?:class|module|def)\s.*)/,
  rust: /^\s*((?:pub(?:\([^)]+\))?\s+)?(?:(?:async|const|unsafe|extern(?:\s+"[^"]+")?)\s+)?(?:struct|enum|union|mod|trait|fn|impl|macro_rules!)[<\s][^;]*)$/,
  tex: /^(\\(?:(?:sub)*section|chapter|part)\*?\{.*)/,
};
const UNKNOWN_LANGUAGES = /^(ada|bibtex|dts|elixir|fortran|fountain|matlab|objc|pascal|scheme)$/;

/** Cuts a heading to its length in bytes, and drops any part of a character that this leaves. */
function shorten(text: string | undefined): string | undefined {
  if (!text) return text;
  if (!/[^\0-\x7f]/.test(text)) return text.slice(0, HEADING_BYTES).trimEnd();
  return decode(encode(text).subarray(0, HEADING_BYTES))
    .replace(/[\udc80-\udcff]+$/u, '')
    .trimEnd();
}

/** Each line of the setting is a pattern. The first that matches decides, and one with a `!` says no. */
function* configuredHeadings(repo: Repository, setting: string, dialect: RegexDialect): Task<Headings> {
  const patterns: [Regex, boolean][] = [];
  for (const source of setting.split('\n'))
    patterns.push([yield* loadPattern(repo.proc, source.replace(/^!/, ''), { dialect }), source[0] === '!']);
  return (line) => {
    const text = line.replace(/\r?\n$/, '');
    const [pattern, refuses] = patterns.find(([one]) => one.test(text)) ?? [];
    const match = pattern && !refuses ? pattern.exec(text) : null;
    return shorten(match ? (match.groups[1] ?? text.slice(match.start, match.end)) : undefined);
  };
}

export function* headingsOf(repo: Repository, path: string): Task<Headings> {
  const driver = driverOf(repo, path);
  const [extended, basic] = ['xfuncname', 'funcname'].map((key) => repo.config.get(`diff.${driver}.${key}`));
  if (extended || basic)
    return yield* configuredHeadings(repo, extended ?? basic ?? '', extended ? 'extended' : 'basic');
  if (UNKNOWN_LANGUAGES.test(driver))
    throw fatal(`${path}: diff=${driver} is not supported: set diff.${driver}.xfuncname`);
  const pattern = Object.hasOwn(LANGUAGES, driver) ? LANGUAGES[driver] : /^([a-z_$].*)/is;
  return (line) => shorten(pattern.exec(line.slice(0, 1000).replace(/\r?\n$/, ''))?.[1]);
}

export function driverOf(repo: Repository, path: string): string {
  const name = attributeOf(repo, path, 'diff');
  return typeof name === 'string' ? name : 'default';
}
