import { baseName, dirName, isWithin } from '../../../fs/paths.ts';
import { fatal } from '../errors.ts';
import { GITLINK } from '../store/entries.ts';
import { checkPath } from '../store/index-file.ts';
import { DRY_RUN, defineSubcommand } from '../subcommand.ts';
import { nodeAt, stage } from '../work/files.ts';
import { linkWorkTree, modulesFile, nestedAt, submodulesOf } from '../work/nested.ts';
import { pathFromTop } from '../work/pathspec.ts';
import { checkModulesStaged } from '../work/status.ts';

export const mv = defineSubcommand({
  name: 'mv',
  summary: 'Move or rename tracked files.',
  usage: 'SOURCE... TARGET',
  operands: [2],
  options: {
    force: { short: 'f', help: 'replace a file at the target' },
    skipErrors: { short: 'k', long: false, help: 'skip what cannot be moved' },
    dryRun: DRY_RUN,
    verbose: { short: 'v', help: 'name each move' },
  },
  *run(repo, { force, skipErrors, dryRun, verbose }, operands) {
    const { index, fs } = repo;
    const sources = operands.map((typed) => pathFromTop(repo, typed));
    const [target] = sources.splice(-1);
    const intoDirectory =
      fs.find(repo.absolute(target), operands[operands.length - 1].endsWith('/'))?.type === 'directory';
    if (!intoDirectory && sources.length > 1) throw fatal(`destination '${target}' is not a directory`);
    const tracked = index.paths();
    const moves = new Map<string, [from: string, inside: string[]]>();
    for (const from of sources) {
      const to = intoDirectory ? `${target && `${target}/`}${baseName(from)}` : target;
      const inside = tracked.filter((path) => isWithin(from, path));
      const isDirectory = nodeAt(repo, from)?.type === 'directory';
      const faults: [boolean, string][] = [
        [!nodeAt(repo, from), 'bad source'],
        [isWithin(from, to), 'can not move directory into itself'],
        [inside.length === 0, isDirectory ? 'source directory is empty' : 'not under version control'],
        [inside.some((path) => index.conflicts.has(path)), 'conflicted'],
        [!!nodeAt(repo, to) && (!force || isDirectory), 'destination exists'],
        [moves.has(to), 'multiple sources for the same target'],
        [!intoDirectory && !isDirectory && operands[1].endsWith('/'), 'destination directory does not exist'],
      ];
      const fault = faults.find(([applies]) => applies)?.[1];
      if (!fault) moves.set(to, [from, inside]);
      else if (!skipErrors) throw fatal(`${fault}, source=${from}, destination=${to}`);
      checkPath(to);
      if (dryRun) repo.print(`Checking rename of '${from}' to '${to}'\n`);
    }
    for (const [to, [from, inside]] of moves) {
      if (verbose || dryRun) repo.print(`Renaming ${from} to ${to}\n`);
      if (dryRun) continue;
      if (!fs.isDirectory(dirName(repo.absolute(to))))
        throw fatal(`renaming '${from}' failed: No such file or directory`);
      index.checkUncontested();
      const nested = inside.filter((path) => index.entries.get(path)?.mode === GITLINK);
      const gitDirs = nested.map((path) => nestedAt(repo, path)?.own.path);
      if (nested.length > 0) yield* checkModulesStaged(repo);
      fs.rename(repo.absolute(from), repo.absolute(to));
      for (const [at, path] of nested.entries()) {
        const [moved, gitDir, name] = [to + path.slice(from.length), gitDirs[at], submodulesOf(repo).get(path)?.name];
        if (gitDir && fs.find(gitDir)) linkWorkTree(fs, repo.absolute(moved), gitDir);
        if (name) modulesFile(repo).set(`submodule.${name}.path`, moved);
        if (name) yield* stage(repo, '.gitmodules');
        else if (nodeAt(repo, '.gitmodules'))
          repo.tell(`warning: Could not find section in .gitmodules where path=${path}`);
      }
      for (const path of inside) {
        const entry = index.entries.get(path);
        index.delete(path);
        if (entry) index.set(to + path.slice(from.length), entry);
      }
    }
    index.save();
  },
});
