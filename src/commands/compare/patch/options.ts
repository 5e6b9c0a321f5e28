import { CommandError, type OptionValues } from '../../../kernel/index.ts';

const countOf =
  (what: string) =>
  (text: string): number => {
    if (/^\+?\d+$/.test(text)) return Number(text);
    throw new CommandError(`**** ${what} ${text} is ${/^-\d+$/.test(text) ? 'negative' : 'not a number'}`);
  };

const DETECTED = 'the format is detected, so this changes nothing';

export const options = {
  strip: { short: 'p', value: 'NUM', parse: countOf('strip count'), help: 'drop NUM leading directories from names' },
  fuzz: {
    short: 'F',
    value: 'NUM',
    parse: countOf('fuzz factor'),
    default: 2,
    help: 'let NUM lines of context differ',
  },
  ignoreWhitespace: { short: 'l', help: 'let the amount of white space differ' },
  context: { short: 'c', help: DETECTED },
  normal: { short: 'n', help: DETECTED },
  unified: { short: 'u', help: DETECTED },
  forward: { short: 'N', help: 'skip a patch that seems reversed or applied already' },
  reverse: { short: 'R', help: 'undo the patch' },
  input: { short: 'i', value: 'FILE', help: 'read the patch from FILE' },
  output: { short: 'o', value: 'FILE', help: 'write the result to FILE' },
  rejectFile: { short: 'r', value: 'FILE', help: 'write failed hunks to FILE; - drops them' },
  rejectFormat: { value: 'FORMAT', choices: ['context', 'unified'], help: 'the format of failed hunks' },
  removeEmptyFiles: { short: 'E', help: 'remove files that end up empty' },
  backup: { short: 'b', help: 'keep a copy of each file as it was' },
  backupIfMismatch: { group: 'mismatch', help: 'keep a copy where the patch does not match exactly: the default' },
  noBackupIfMismatch: { group: 'mismatch', help: 'keep no copy unless -b asks for one' },
  prefix: { short: 'B', value: 'TEXT', help: "start a copy's path with TEXT" },
  suffix: { short: 'z', value: 'TEXT', help: "end a copy's name with TEXT instead of .orig" },
  batch: { short: 't', help: 'ask nothing, and undo a patch that seems reversed' },
  force: { short: 'f', help: 'ask nothing, and never take a patch to be reversed' },
  quiet: { short: 's', long: ['quiet', 'silent'], help: 'report only failures' },
  dryRun: { help: 'say what would happen, and change nothing' },
  directory: { short: 'd', value: 'DIR', help: 'work in DIR' },
  binary: { help: "keep the CRs at the ends of the patch's lines" },
} as const;

export type PatchFlags = OptionValues<typeof options>;
