// Writes lists of checksums, and checks files against them.
import { asSystemError } from '../../fs/errors.ts';
import {
  forEachInput,
  type Input,
  type OptionValues,
  type Process,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { quoteIfNeeded } from '../../text/quote.ts';
import { plural } from '../../text/sizes.ts';
import { digestOf, type HashAlgorithm } from '../shared/digests.ts';

export const listOptions = {
  check: { short: 'c', help: 'read lists of checksums, and check the files that they name' },
  tag: { help: 'print lines such as "MD5 (file) = …"' },
  zero: { short: 'z', help: 'end lines in NUL, and do not escape names' },
  ignoreMissing: { help: 'with -c, skip files that do not exist' },
  quiet: { group: 'report', help: 'with -c, do not name the files that match' },
  status: { group: 'report', help: 'with -c, let the status alone tell' },
  warn: { short: 'w', group: 'report', help: 'with -c, name each line that cannot be read' },
  strict: { help: 'with -c, fail for a line that cannot be read' },
} as const;

type Flags = OptionValues<typeof listOptions> & { binary?: boolean; needsTag?: boolean };

const escapeName = (name: string): string =>
  name.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r');
const UNESCAPED: Record<string, string> = { n: '\n', r: '\r', '\\': '\\' };
const unescapeName = (name: string): string => name.replace(/\\([\\nr])/g, (_, letter) => UNESCAPED[letter]);

/** Writing uses the first algorithm; a check takes a line for any of them. */
export function* writeOrCheck(proc: Process, flags: Flags, operands: string[], algorithms: HashAlgorithm[]): Task {
  if (flags.check) return yield* forEachInput(proc, operands, (list) => checkList(proc, flags, list, algorithms));
  const misplaced = (['ignoreMissing', 'status', 'warn', 'quiet', 'strict'] as const).find((key) => flags[key]);
  if (misplaced)
    throw new UsageError(`the --${misplaced.replace('M', '-m')} option is meaningful only when verifying checksums`);
  yield* forEachInput(proc, operands, function* (input) {
    const digest = yield* digestOf(proc, input, algorithms[0]);
    const name = flags.zero ? input.name : escapeName(input.name);
    const line = flags.tag
      ? `${algorithms[0].tag} (${name}) = ${digest}`
      : `${digest} ${flags.binary ? '*' : ' '}${name}`;
    proc.stdout.print((name === input.name ? '' : '\\') + line + (flags.zero ? '\0' : '\n'));
  });
}

function parseEntry(
  line: string,
  algorithms: HashAlgorithm[],
  needsTag = false,
): { algorithm: HashAlgorithm; digest: string; name: string } | undefined {
  const { tag, digest, name } =
    (
      /^\s*\\?(?<tag>\w+) ?\((?<name>.*)\) ?= ?(?<digest>[\da-f]+)$/is.exec(line) ??
      /^\s*\\?(?<digest>[\da-f]+)[ \t][ *]?(?<name>.+)$/is.exec(line)
    )?.groups ?? {};
  const fitting = algorithms.filter((one) => digest?.length === one.size * 2);
  const algorithm = fitting.find((one) => (tag ? one.tag === tag : !needsTag));
  if (!algorithm) return undefined;
  return { algorithm, digest: digest.toLowerCase(), name: /^\s*\\/.test(line) ? unescapeName(name) : name };
}

function* checkList(proc: Process, flags: Flags, list: Input, algorithms: HashAlgorithm[]): Task {
  const listName = quoteIfNeeded(list.name === '-' ? 'standard input' : list.name);
  let [number, entries, malformed, unreadable, wrong, right] = [0, 0, 0, 0, 0, 0];
  for (let line = yield* list.readLine(); line !== null; line = yield* list.readLine()) {
    number++;
    if (/^(#|\r?\n)/.test(line)) continue;
    const entry = parseEntry(line.replace(/\r?\n?$/, ''), algorithms, flags.needsTag);
    if (!entry) {
      malformed++;
      if (flags.warn) proc.warn(`${listName}: ${number}: improperly formatted ${algorithms[0].tag} checksum line`);
      continue;
    }
    entries++;
    let verdict = 'OK';
    try {
      const input = yield* proc.open(entry.name);
      if ((yield* digestOf(proc, input, entry.algorithm)) === entry.digest) right++;
      else {
        wrong++;
        verdict = 'FAILED';
      }
      input.close();
    } catch (error) {
      const { code, message } = asSystemError(error);
      if (code === 'ENOENT' && flags.ignoreMissing) continue;
      proc.warn(`${quoteIfNeeded(entry.name)}: ${message}`);
      unreadable++;
      verdict = 'FAILED open or read';
    }
    const shown = entry.name.includes('\n') ? `\\${escapeName(entry.name)}` : entry.name;
    if (!flags.status && !(flags.quiet && verdict === 'OK')) proc.stdout.print(`${shown}: ${verdict}\n`);
  }
  if (entries === 0) return proc.fail(`${listName}: no properly formatted checksum lines found`);
  if (right === 0 || wrong + unreadable > 0 || (flags.strict && malformed > 0)) proc.failed = true;
  if (flags.status) return;
  if (malformed > 0) proc.warn(`WARNING: ${plural(malformed, 'line is', 'lines are')} improperly formatted`);
  if (unreadable > 0) proc.warn(`WARNING: ${plural(unreadable, 'listed file')} could not be read`);
  if (wrong > 0) proc.warn(`WARNING: ${plural(wrong, 'computed checksum')} did NOT match`);
  if (flags.ignoreMissing && right === 0) proc.warn(`${listName}: no file was verified`);
}
