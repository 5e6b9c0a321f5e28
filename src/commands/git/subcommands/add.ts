import { failure, fatal, GitError, hint } from '../errors.ts';
import { NO_OID } from '../store/objects.ts';
import { FILE, GITLINK, isRegular, PROGRAM, sameEntry } from '../store/trees.ts';
import { DRY_RUN, defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { keep, nodeAt, readWorking } from '../work/files.ts';
import { Ignores } from '../work/ignores.ts';
import { Pathspec } from '../work/pathspec.ts';
import { findStrays } from '../work/untracked.ts';

export const add = defineSubcommand({
  name: 'add',
  summary: 'Stage changes for the next commit.',
  usage: '[PATH]...',
  options: {
    all: { short: 'A', help: 'without paths, stage everything' },
    update: { short: 'u', help: 'stage tracked files only' },
    ignoreRemoval: { long: ['ignore-removal', 'no-all'], help: 'stage no deletions' },
    force: { short: 'f', help: 'stage ignored files too' },
    intentToAdd: { short: 'N', help: 'track new files without their content' },
    chmod: { value: 'MODE', choices: ['+x', '-x'], help: 'set the mode in the index' },
    renormalize: { help: 'convert the line ends of tracked files anew' },
    dryRun: DRY_RUN,
    verbose: { short: 'v', help: 'name each file' },
  },
  missing: ['-p', '-i', '-e'],
  *run(repo, { all, update, ignoreRemoval, force, intentToAdd, chmod, renormalize, dryRun, verbose }, operands) {
    if (operands.length === 0 && !all && !update)
      return repo.tell(`Nothing specified, nothing added.\n${hint("Maybe you wanted to say 'git add .'?")}`);
    const { index } = repo;
    const spec = new Pathspec(repo, operands);
    const ignores = new Ignores(repo, [], !force);
    const fresh =
      update || renormalize
        ? []
        : (yield* findStrays(repo, spec, { ignores })).untracked.map((path) => path.replace(/\/$/, ''));
    const known = [...index.paths(), ...fresh];
    const refused = new Set<string>();
    for (const { typed, path, matches } of spec.included) {
      if (path === '' || known.some(matches)) continue;
      const node = nodeAt(repo, path);
      if (!node) throw fatal(`pathspec '${typed}' did not match any files`);
      const rule = ignores.explain(path, node.type === 'directory');
      if (rule && !rule.negated && !update) refused.add(rule.path);
    }
    for (const path of known.filter(spec.matches)) {
      const old = index.entries.get(path);
      if (old && renormalize) index.delete(path);
      const entry = yield* readWorking(repo, path);
      if (repo.proc.due(4)) yield;
      if (!entry && old && ignoreRemoval) continue;
      if (entry === old && entry && !old?.intended && !chmod && !renormalize) continue;
      if (!entry && !old && !index.has(path))
        throw failure(`'${path}/' does not have a commit checked out\nfatal: adding files failed`, 128);
      if (entry?.mode === GITLINK && !old) repo.tell(`warning: adding embedded git repository: ${path}`);
      if ((verbose || dryRun) && !sameEntry(entry, old)) repo.print(`${entry ? 'add' : 'remove'} '${path}'\n`);
      if (dryRun || (intentToAdd && entry && old)) continue;
      if (!entry) index.delete(path);
      else if (intentToAdd)
        index.set(path, yield* keep(repo, { mode: entry.mode, oid: NO_OID, blocks: [], intended: true }));
      else
        index.set(path, {
          ...(yield* keep(repo, entry)),
          mode: chmod && isRegular(entry) ? (chmod === '+x' ? PROGRAM : FILE) : entry.mode,
        });
    }
    if (!dryRun) index.save();
    if (refused.size === 0) return;
    const advice = hint(
      'Use -f if you really want to add them.\nTurn this message off by running\n"git config advice.addIgnoredFile false"',
    );
    throw new GitError(
      `The following paths are ignored by one of your .gitignore files:\n${lines([...refused].sort())}${advice}`,
    );
  },
});
