import { defineCommand, UsageError } from '../../kernel/index.ts';
import { singleQuote } from '../../text/quote.ts';

/** The colons after an option's name: none for a flag, one for a value, two for an optional one. */
type Colons = string;

interface Grammar {
  readonly short: string;
  readonly long: ReadonlyMap<string, Colons>;
  /** Long options may have a single dash. */
  readonly alternative: boolean;
  readonly stopsAtOperand: boolean;
  quote(text: string): string;
  complain(message: string): void;
}

export const getopt = defineCommand({
  name: 'getopt',
  summary: "Put a script's arguments into a plain order: options, then --, then operands.",
  usage: '[OPTION]... [-o] LETTERS [--] [ARGUMENT]...',
  options: {
    alternative: { short: 'a', help: 'accept long options with one dash' },
    longoptions: { short: 'l', value: 'NAMES', repeats: true, help: 'the long options, with commas between them' },
    name: { short: 'n', value: 'NAME', default: 'getopt', help: 'start messages with this' },
    options: { short: 'o', value: 'LETTERS', help: 'the short options' },
    quiet: { short: 'q', help: 'print no errors' },
    quietOutput: { short: 'Q', help: 'print only errors' },
    shell: { short: 's', value: 'SHELL', choices: ['sh', 'bash'], help: 'quote for this shell' },
    test: { short: 'T', help: 'end with status 4, to show that long options work' },
    unquoted: { short: 'u', help: 'do not quote the result' },
  },
  notes: 'A colon after an option gives it a value, and two colons an optional one.',
  stopAtOperand: true,
  usageStatus: 2,
  *run(proc, flags, args) {
    if (flags.test) return 4;
    const isTraditional = !proc.argv[1]?.startsWith('-');
    const letters = flags.options ?? args.shift();
    if (letters === undefined) throw new UsageError('missing optstring argument');
    const names = flags.longoptions.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean);
    const words = normalize(args, {
      short: isTraditional ? letters.replace(/^[-+]+/, '') : letters,
      long: new Map(names.map((name) => [name.replace(/::?$/, ''), /:{0,2}$/.exec(name)?.[0] ?? ''])),
      alternative: flags.alternative,
      stopsAtOperand: letters.startsWith('+') || proc.env.has('POSIXLY_CORRECT'),
      quote: isTraditional || flags.unquoted ? String : singleQuote,
      complain(message) {
        if (!flags.quiet && !/^[-+]?:/.test(letters)) proc.printError(`${flags.name}: ${message}\n`);
        proc.failed = true;
      },
    });
    if (!flags.quietOutput) proc.stdout.print(` ${words.join(' ')}\n`);
    return proc.failed ? 1 : 0;
  },
});

function normalize(args: string[], { short, long, alternative, stopsAtOperand, quote, complain }: Grammar): string[] {
  const words: string[] = [];
  const operands: string[] = [];
  const rest = args.toReversed();
  const colonsOf = (letter: string): Colons | undefined => {
    const at = letter === ':' ? -1 : short.indexOf(letter, /^[-+]/.test(short) ? 1 : 0);
    return at < 0 ? undefined : /^:{0,2}/.exec(short.slice(at + 1))?.[0];
  };

  function add(option: string, colons: Colons, attached: string | undefined, fault: string): void {
    const value = attached ?? (colons === ':' ? rest.pop() : '');
    if (value === undefined) complain(fault);
    else words.push(option, ...(colons ? [quote(value)] : []));
  }

  function readLetters(letters: string): void {
    for (let at = 0; at < letters.length; at++) {
      const letter = letters[at];
      const colons = colonsOf(letter);
      if (colons === undefined) complain(`invalid option -- '${letter}'`);
      else add(`-${letter}`, colons, letters.slice(at + 1) || undefined, `option requires an argument -- '${letter}'`);
      if (colons) return;
    }
  }

  function readName(dashes: string, text: string): void {
    const [typed, attached] = text.split(/=(.*)/s) as [string, string?];
    const matches = long.has(typed) ? [typed] : [...long.keys()].filter((name) => name.startsWith(typed));
    const colons = long.get(matches[0]);
    const option = dashes + matches[0];
    if (colons === undefined && dashes === '-' && colonsOf(text[0]) !== undefined) readLetters(text);
    else if (colons === undefined) complain(`unrecognized option '${dashes}${text}'`);
    else if (matches.length > 1) {
      complain(
        `option '${dashes}${text}' is ambiguous; possibilities: ${matches.map((name) => `'${dashes}${name}'`).join(' ')}`,
      );
    } else if (colons === '' && attached !== undefined) complain(`option '${option}' doesn't allow an argument`);
    else add(`--${matches[0]}`, colons, attached, `option '${option}' requires an argument`);
  }

  for (let arg = rest.pop(); arg !== undefined && arg !== '--'; arg = rest.pop()) {
    if (arg.length < 2 || arg[0] !== '-') {
      (short.startsWith('-') ? words : operands).push(quote(arg));
      if (stopsAtOperand) break;
    } else if (arg[1] === '-') readName('--', arg.slice(2));
    else if (alternative && (arg.length > 2 || colonsOf(arg[1]) === undefined)) readName('-', arg.slice(1));
    else readLetters(arg.slice(1));
  }
  return [...words, '--', ...operands, ...rest.reverse().map((arg) => quote(arg))];
}
