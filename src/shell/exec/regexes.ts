// What `=~` needs, which loads on its first use.
export { loadRegex } from '../../kernel/command/regex.ts';
export { loadRegexEngine, RegexSyntaxError } from '../../text/regex/index.ts';
