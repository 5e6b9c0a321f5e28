import { splitLines } from '../../../text/lines.ts';
import { fatal } from '../errors.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { nodeAt } from '../work/files.ts';
import { Ignores } from '../work/ignores.ts';
import { pathFromTop } from '../work/pathspec.ts';

export const checkIgnore = defineSubcommand({
  name: 'check-ignore',
  summary: 'Tell which paths are ignored, and why.',
  usage: 'PATH...',
  options: {
    verbose: { short: 'v', help: 'show the rule' },
    nonMatching: { short: 'n', help: 'with -v, list the other paths too' },
    stdin: { help: 'read the paths from standard input' },
    noIndex: { help: 'judge tracked files too' },
    quiet: QUIET,
  },
  *run(repo, { verbose, nonMatching, stdin, noIndex, quiet }, operands) {
    if (!stdin && operands.length === 0) throw fatal('no path specified');
    const ignores = new Ignores(repo);
    let status = 1;
    for (const typed of stdin ? splitLines(yield* repo.proc.stdin.readAllText()) : operands) {
      const path = pathFromTop(repo, typed);
      const rule =
        noIndex || !repo.index.has(path)
          ? ignores.explain(path, typed.endsWith('/') || nodeAt(repo, path)?.type === 'directory')
          : undefined;
      const counts = rule && (verbose || !rule.negated);
      if (counts) status = 0;
      if (!quiet && (counts || nonMatching))
        repo.print(
          `${verbose ? `${rule?.source ?? ''}:${rule?.line ?? ''}:${rule?.pattern ?? ''}\t` : ''}${repo.quote(typed)}\n`,
        );
      if (repo.proc.due(4)) yield;
    }
    return status;
  },
});
