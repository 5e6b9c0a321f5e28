// What cp, mv, ln and install share: how operands pair up, and backups of what is replaced.
import { asSystemError, SystemError } from '../../fs/errors.ts';
import { baseName, dirName, joinPath, withoutTrailingSlashes } from '../../fs/paths.ts';
import {
  attempt,
  CommandError,
  loadFile,
  matchChoice,
  type OptionValues,
  type Process,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';

export const TARGET_OPTIONS = {
  backup: { value: 'CONTROL', implied: '', help: 'keep what is replaced: none, simple, numbered or existing' },
  plainBackup: { short: 'b', long: false, help: 'the same as --backup' },
  suffix: { short: 'S', value: 'SUFFIX', help: 'end the names of backups with this instead of ~' },
  targetDirectory: { short: 't', value: 'DIRECTORY', help: 'put all the operands into DIRECTORY' },
  noTargetDirectory: { short: 'T', help: 'take the last operand as the new name, even if it is a directory' },
  verbose: { short: 'v', help: 'say what is done' },
} as const;

type TargetFlags = OptionValues<typeof TARGET_OPTIONS>;

/** Gives each source its destination. `nameOf` says what a source is called inside a target directory. */
export function pairWithTargets(
  proc: Process,
  { targetDirectory, noTargetDirectory }: TargetFlags,
  operands: string[],
  { follow = true, nameOf = baseName } = {},
): [source: string, target: string][] {
  if (operands.length === 0) throw new UsageError('missing file operand');
  if (targetDirectory === undefined && operands.length === 1) {
    throw new UsageError(`missing destination file operand after ${quoteName(operands[0])}`);
  }
  if (noTargetDirectory) {
    if (targetDirectory !== undefined) {
      throw new CommandError('cannot combine --target-directory (-t) and --no-target-directory (-T)');
    }
    if (operands.length > 2) throw new UsageError(`extra operand ${quoteName(operands[2])}`);
    return [[operands[0], operands[1]]];
  }
  const target = targetDirectory ?? operands[operands.length - 1];
  const sources = targetDirectory === undefined ? operands.slice(0, -1) : operands;
  const isPair = targetDirectory === undefined && sources.length === 1;
  if (isPair && proc.fs.find(target, follow)?.type !== 'directory') return [[sources[0], target]];
  try {
    if (proc.fs.stat(target, follow).type !== 'directory') throw new SystemError('ENOTDIR');
  } catch (error) {
    const noun = targetDirectory === undefined ? 'target' : 'target directory';
    throw new CommandError(`${noun} ${quoteName(target)}: ${asSystemError(error).message}`);
  }
  const directory = withoutTrailingSlashes(target);
  return sources.map((source) => [source, joinPath(directory, nameOf(source) === '..' ? '.' : nameOf(source))]);
}

/** Moves a file out of the way. Gives its new name, or nothing after reporting a failure. */
export type Backup = (path: string) => Task<string | undefined>;

const CONTROLS = ['none', 'off', 'simple', 'never', 'existing', 'nil', 'numbered', 't'];

export function chooseBackup(proc: Process, { backup, plainBackup, suffix }: TargetFlags): Backup | undefined {
  if (backup === undefined && !plainBackup && suffix === undefined) return undefined;
  const control = matchChoice(backup || proc.env.get('VERSION_CONTROL') || 'existing', CONTROLS, 'backup type');
  if (control === 'none' || control === 'off') return undefined;
  const ending = suffix || proc.env.get('SIMPLE_BACKUP_SUFFIX') || '~';

  function nameFor(path: string): string {
    if (control === 'simple' || control === 'never') return path + ending;
    const stem = `${baseName(path)}.`;
    let highest = 0;
    for (const name of proc.fs.readdir(dirName(path))) {
      if (name.startsWith(stem))
        highest = Math.max(highest, Number(/^~(\d+)~$/.exec(name.slice(stem.length))?.[1] ?? 0));
    }
    return highest > 0 || control === 'numbered' || control === 't' ? `${path}.~${highest + 1}~` : path + ending;
  }

  return function* (path) {
    yield* loadFile(proc, path);
    let name: string | undefined;
    const move = (): void => {
      name = nameFor(withoutTrailingSlashes(path));
      proc.fs.rename(path, name);
    };
    return attempt(proc, () => `cannot backup ${quoteName(path)}`, move) ? name : undefined;
  };
}

/** `'a' -> 'b' (backup: 'b~')` */
export const describeTransfer = (source: string, target: string, backup?: string): string =>
  `${quoteName(source)} -> ${quoteName(target)}${backup ? ` (backup: ${quoteName(backup)})` : ''}\n`;

/** Whether a destination may be looked up: it need not exist, but must not lie below a file. Reports it if not. */
export function isReachable(proc: Process, target: string): boolean {
  try {
    proc.fs.lstat(target);
  } catch (error) {
    const { code, message } = asSystemError(error);
    if (code === 'ENOENT') return true;
    proc.fail(`cannot stat ${quoteName(target)}: ${message}`);
    return false;
  }
  return true;
}
