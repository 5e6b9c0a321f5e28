// The waiting half of `tail -f`.
import { READ } from '../../fs/inode.ts';
import { BLOCK_SIZE, CommandError, type Input, type Process, RegularFile, type Task } from '../../kernel/index.ts';
import { SIGPIPE } from '../../kernel/signals.ts';
import { quoteIfNeeded, quoteName } from '../../text/quote.ts';

const POLL_MS = 20;

export interface FollowedFile {
  readonly name: string;
  input: Input | undefined;
}

interface FollowSettings {
  readonly byName: boolean;
  readonly retry: boolean;
  readonly pid: number | undefined;
  readonly seconds: number | undefined;
  title(input: Input): void;
}

export function* follow(proc: Process, files: FollowedFile[], settings: FollowSettings): Task {
  const { byName, retry, pid, seconds = 1, title } = settings;
  for (;;) {
    if (!files.some(({ input }) => input || retry)) throw new CommandError('no files remaining');
    // Check this before reading, so that what the writer wrote last is still printed.
    const writerEnded = pid && !proc.kernel.processes.has(pid);
    for (const followed of files) {
      if (followed.input) yield* copyAppended(proc, followed.input, title);
      if (followed.name === '-' || !(followed.input ? byName : retry)) continue;
      const input = yield* reopen(proc, followed);
      if (input) yield* copyAppended(proc, input, title);
    }
    if (writerEnded) return;
    // While nothing is written, no write can fail. So check whether the reader has gone, as in `tail -f log | grep -m1
    // ready`.
    if (proc.stdout.file.broken) proc.raise(SIGPIPE);
    yield* proc.sleep(Math.min(POLL_MS, seconds * 1000));
  }
}

function* copyAppended(proc: Process, input: Input, title: (input: Input) => void): Task {
  const { file } = input;
  if (file instanceof RegularFile && file.node.size < file.position) {
    proc.warn(`${quoteIfNeeded(input.name)}: file truncated`);
    file.position = 0;
  }
  for (let block = file.read(BLOCK_SIZE); block?.length; block = file.read(BLOCK_SIZE)) {
    title(input);
    yield* proc.stdout.write(block);
  }
}

/** Opens the file again if its name now leads to another inode. */
function* reopen(proc: Process, followed: FollowedFile): Task<Input | undefined> {
  const { name, input } = followed;
  const found = proc.fs.find(name);
  if (found === input?.file.inode) return undefined;
  input?.close();
  followed.input = found?.type === 'file' && proc.fs.allows(name, READ) ? yield* proc.open(name) : undefined;
  if (followed.input) proc.warn(`${quoteName(name)} has ${input ? 'been replaced' : 'appeared'};  following new file`);
  else if (input) proc.warn(`${quoteName(name)} has become inaccessible: No such file or directory`);
  return followed.input;
}
