import { ancestorsOf } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { forEachListedPath } from '../options.ts';
import type { Repository } from '../repository.ts';
import { GITLINK } from '../store/entries.ts';
import { defineSubcommand, NUL, QUIET } from '../subcommand.ts';
import { isBeyondLink, nodeAt } from '../work/files.ts';
import { Ignores } from '../work/ignores.ts';
import { pathFromTop } from '../work/pathspec.ts';

function checkInsideWorkTree(repo: Repository, typed: string, path: string): void {
  const nested = ancestorsOf(path).find((above) => repo.index.entries.get(above)?.mode === GITLINK);
  if (nested) throw fatal(`Pathspec '${typed}' is in submodule '${nested}'`);
  if (isBeyondLink(repo, path)) throw fatal(`pathspec '${typed}' is beyond a symbolic link`);
}

export const checkIgnore = defineSubcommand({
  name: 'check-ignore',
  summary: 'Tell which paths are ignored, and why.',
  usage: 'PATH...',
  options: {
    verbose: { short: 'v', help: 'show the rule' },
    nonMatching: { short: 'n', help: 'with -v, list the other paths too' },
    stdin: { help: 'read the paths from standard input' },
    noIndex: { help: 'judge tracked files too' },
    nul: NUL,
    quiet: QUIET,
  },
  *run(repo, { verbose, nonMatching, stdin, noIndex, nul, quiet }, operands) {
    if (stdin && operands.length > 0) throw fatal('cannot specify pathnames with --stdin');
    if (!stdin && nul) throw fatal('-z only makes sense with --stdin');
    if (!stdin && operands.length === 0) throw fatal('no path specified');
    if (quiet && operands.length > 1) throw fatal('--quiet is only valid with a single pathname');
    if (quiet && verbose) throw fatal('cannot have both --quiet and --verbose');
    if (nonMatching && !verbose) throw fatal('--non-matching is only valid with --verbose');
    const ignores = new Ignores(repo);
    const tracked = new Set(noIndex ? [] : repo.index.paths().flatMap((path) => [path, ...ancestorsOf(path)]));
    let status = 1;
    function* judge(typed: string): Task {
      const path = pathFromTop(repo, typed);
      checkInsideWorkTree(repo, typed, path);
      const isDirectory = typed.endsWith('/') || nodeAt(repo, path)?.type === 'directory';
      const rule = tracked.has(path) || path === '' ? undefined : ignores.explain(path, isDirectory);
      const counts = rule && (verbose || !rule.negated);
      if (counts) status = 0;
      if (quiet || !(counts || nonMatching)) return;
      const { source = '', line = '', pattern = '' } = rule ?? {};
      const reason = nul ? `${source}\0${line}\0${pattern}\0` : `${repo.quote(source)}:${line}:${pattern}\t`;
      yield* repo.proc.stdout.write((verbose ? reason : '') + repo.record(typed, nul));
    }
    for (const typed of operands) yield* judge(typed);
    if (stdin) yield* forEachListedPath(repo, nul, judge);
    return status;
  },
});
