import { asSystemError } from '../../fs/errors.ts';
import {
  CommandError,
  defineCommand,
  insist,
  type OpenFile,
  openFile,
  type Process,
  settle,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { fileLocksOn, tryFileLock } from '../../kernel/locks.ts';
import { readDuration } from './duration.ts';

const STATUS = { usage: 64, badDescriptor: 65, cannotOpen: 66, cannotRun: 69 };

export const flock = defineCommand({
  name: 'flock',
  summary: 'Run a command while holding a lock on a file, or lock an open descriptor.',
  usage: '[OPTION]... {FILE COMMAND [ARGUMENT]... | FILE -c SCRIPT | DESCRIPTOR}',
  operands: [1],
  options: {
    shared: { short: 's', group: 'kind', help: 'take a lock that others can share' },
    exclusive: { short: 'xe', group: 'kind', help: 'take the only lock, as by default' },
    unlock: { short: 'u', group: 'kind', help: 'give the lock up' },
    nonblock: { short: 'n', long: ['nonblock', 'nb'], help: 'fail rather than wait' },
    timeout: {
      short: 'w',
      long: ['timeout', 'wait'],
      value: 'SECONDS',
      parse: readDuration,
      default: Infinity,
      help: 'wait at most so long',
    },
    conflictExitCode: {
      short: 'E',
      value: 'STATUS',
      parse: Number,
      default: 1,
      help: 'end with this where the lock is taken',
    },
    close: { short: 'o', help: 'keep the descriptor from the command' },
    noFork: { short: 'F', help: 'run the command in this process' },
  },
  missing: ['--verbose'],
  stopAtOperand: true,
  usageStatus: STATUS.usage,
  *run(proc, flags, [name, ...rest]) {
    const isScript = rest[0] === '-c' || rest[0] === '--command';
    if (isScript && rest.length !== 2) throw new UsageError(`${rest[0]} requires exactly one command argument`);
    const argv = isScript ? [proc.env.get('SHELL') || '/bin/sh', '-c', rest[1]] : rest;
    const file =
      argv.length > 0
        ? proc.adopt(yield* insist(`cannot open lock file ${name}`, openLockFile(proc, name), STATUS.cannotOpen))
        : findDescriptor(proc, name);
    const deadline = performance.now() + (flags.nonblock ? 0 : flags.timeout);
    const kind = flags.shared ? 'shared' : 'exclusive';
    while (!tryFileLock(file, flags.unlock ? 'none' : kind)) {
      if (performance.now() >= deadline) return flags.conflictExitCode;
      fileLocksOn(file.inode).released.add(proc);
      yield* proc.parkUntil(deadline);
    }
    if (argv.length === 0) return 0;
    if (!flags.close) proc.fds.set(proc.fds.firstFree(3), file);
    try {
      return yield* flags.noFork ? proc.become(proc.resolve(argv)) : proc.run(argv);
    } catch (error) {
      throw new CommandError(`failed to execute ${argv[0]}: ${asSystemError(error).message}`, STATUS.cannotRun);
    }
  },
});

function* openLockFile(proc: Process, path: string): Task<OpenFile> {
  return yield* settle(openFile(proc, path, { read: true, create: true }));
}

function findDescriptor(proc: Process, text: string): OpenFile {
  if (!/^\d+$/.test(text)) throw new CommandError(`bad file descriptor: '${text}'`, STATUS.usage);
  const file = proc.fds.find(Number(text));
  if (!file) throw new CommandError(`${text}: Bad file descriptor`, STATUS.badDescriptor);
  return file;
}
