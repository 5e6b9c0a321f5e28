// -exec, -execdir, -ok and -okdir.
import { asSystemError } from '../../fs/errors.ts';
import { dirName } from '../../fs/paths.ts';
import type { Visit } from '../../fs/walk.ts';
import { CommandError, type Process, type SpawnOptions, streamOf, type Task } from '../../kernel/index.ts';
import { NO_BYTES } from '../../text/bytes.ts';
import { quoteArgument } from '../../text/quote.ts';
import { confirm } from '../shared/confirm.ts';
import { sizeOf, USUAL_LINE_BYTES } from './batches.ts';
import { type FindRun, invalidArgument, type Predicate, type Primary } from './find-run.ts';

/** Where a command runs, and what the file is called there. */
type Locate = (visit: Visit) => { cwd?: string; path: string };

const fromHere: Locate = ({ path }) => ({ path });
const fromItsDirectory: Locate = ({ path, name }) => ({
  cwd: dirName(path),
  path: name === '/' ? name : `./${name}${path.endsWith('/') ? '/' : ''}`,
});

export const execute: Primary = (search, name) => {
  const { proc } = search;
  const asks = name.startsWith('-ok');
  const locate = name.endsWith('dir') ? fromItsDirectory : fromHere;
  const words: string[] = [];
  for (let word = search.take(name); word !== ';'; word = search.take(name)) {
    if (word === '+' && !asks && words.at(-1)?.includes('{}')) return inBatches(search, name, words, locate);
    words.push(word);
  }
  if (words.length === 0) throw invalidArgument(';', name);
  return function* (visit) {
    if (asks && !(yield* confirm(proc, `< ${words[0]} ... ${visit.path} > ? `))) return false;
    const { cwd, path } = locate(visit);
    const argv = words.map((word) => word.replaceAll('{}', () => path));
    return yield* run(proc, argv, { cwd, stdin: asks ? streamOf(NO_BYTES) : undefined });
  };
};

function inBatches(search: FindRun, name: string, words: string[], locate: Locate): Predicate {
  const { proc } = search;
  const last = words.pop() ?? '';
  if (words.some((word) => word.includes('{}')))
    throw new CommandError(`Only one instance of {} is supported with ${name} ... +`);
  if (last !== '{}') {
    throw new CommandError(
      `In ‘${name} ... {} +’ the ‘{}’ must appear by itself, but you specified ${quoteArgument(last)}`,
    );
  }
  const room = USUAL_LINE_BYTES - sizeOf(...words);
  let batch = { paths: [] as string[], size: 0, cwd: undefined as string | undefined };

  function* flush({ paths, cwd } = batch): Task<boolean> {
    if (paths.length > 0 && !(yield* run(proc, [...words, ...paths], { cwd }))) proc.failed = true;
    return true;
  }

  search.finishers.push(flush);
  return (visit) => {
    const { cwd, path } = locate(visit);
    const size = sizeOf(path);
    if (cwd === batch.cwd && batch.size + size <= room) {
      batch.paths.push(path);
      batch.size += size;
      return true;
    }
    const full = batch;
    batch = { paths: [path], size, cwd };
    return flush(full);
  };
}

function* run(proc: Process, argv: string[], options: SpawnOptions): Task<boolean> {
  try {
    const child = proc.spawn(argv, options);
    const status = yield* proc.wait(child);
    if (child.endSignal) proc.warn(`${quoteArgument(argv[0])} terminated by signal ${child.endSignal}`);
    return status === 0;
  } catch (error) {
    proc.warn(`${quoteArgument(argv[0])}: ${asSystemError(error).message}`);
    return false;
  }
}
