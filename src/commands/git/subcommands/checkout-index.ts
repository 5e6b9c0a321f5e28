import { resolvePath } from '../../../fs/paths.ts';
import { listedPaths } from '../options.ts';
import { Repository } from '../repository.ts';
import { sameEntry } from '../store/entries.ts';
import { defineSubcommand, NUL, QUIET } from '../subcommand.ts';
import { toWorking } from '../work/conversion.ts';
import { nodeAt, placeWorking, readWorking } from '../work/files.ts';
import { pathFromTop } from '../work/pathspec.ts';

export const checkoutIndex = defineSubcommand({
  name: 'checkout-index',
  summary: 'Write files from the index.',
  usage: '[PATH]...',
  options: {
    all: { short: 'a', help: 'write every file' },
    force: { short: 'f', help: 'replace files that are there' },
    index: { short: 'u', help: 'note in the index that they are unchanged' },
    noCreate: { short: 'n', help: 'write no file that is missing' },
    prefix: { value: 'TEXT', default: '', help: 'put TEXT before each path' },
    stage: { value: 'N', choices: ['1', '2', '3'], help: 'write this stage of a conflict' },
    stdin: { help: 'read the paths from standard input' },
    nul: NUL,
    quiet: QUIET,
  },
  missing: ['--temp'],
  *run(repo, { all, force, noCreate, prefix, stage, stdin, nul, quiet }, operands) {
    const { index, fs } = repo;
    const typed = stdin ? listedPaths(yield* repo.proc.stdin.readAllText(), nul) : operands;
    const everything = [...(stage ? index.conflicts : index.entries).keys()].filter((path) =>
      path.startsWith(repo.prefix),
    );
    // A prefix may lead out of the work tree, so the files are placed as if its folder were the top of one.
    const folder = resolvePath(repo.root, prefix.replace(/[^/]*$/, ''));
    const target = new Repository(repo.proc, repo.own.path, folder);
    let status = 0;
    fs.mkdirAll(folder);
    for (const path of all ? everything : typed.map((one) => pathFromTop(repo, one))) {
      const entry = stage ? index.conflicts.get(path)?.[Number(stage) - 1] : index.entries.get(path);
      const name = prefix.replace(/.*\//, '') + path;
      const isThere = nodeAt(target, name) !== undefined;
      if (entry && (isThere ? !prefix && sameEntry(entry, yield* readWorking(repo, path, 0)) : noCreate)) continue;
      if (entry && (force || !isThere)) placeWorking(target, name, entry, yield* toWorking(repo, path, entry));
      else {
        const fault = index.conflicts.has(path) ? 'is unmerged' : 'is not in the cache';
        if (!quiet)
          repo.tell(entry ? `${prefix}${path} already exists, no checkout` : `git checkout-index: ${path} ${fault}`);
        status = 1;
      }
    }
    return status;
  },
});
