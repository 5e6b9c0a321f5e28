import { isWithin, relativePath } from '../../../fs/paths.ts';
import { fatal, GitError } from '../errors.ts';
import { findRange, refOf, requireObject } from '../history/revisions.ts';
import { refsOfOption } from '../history/selection.ts';
import type { Repository } from '../repository.ts';
import { defineSubcommand, integer, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';

const FACTS = {
  showToplevel: { help: 'print the top of the work tree' },
  showPrefix: { help: 'print the way down from the top' },
  showCdup: { help: 'print the way up to the top' },
  gitDir: { help: "print the repository's directory" },
  absoluteGitDir: { help: 'as --git-dir, as an absolute path' },
  gitCommonDir: { help: 'print the directory that work trees share' },
  gitPath: { value: 'NAME', help: "print the path of one of git's files" },
  isInsideWorkTree: { help: 'print true or false' },
  isInsideGitDir: { help: 'print true or false' },
  isBareRepository: { help: 'print true or false' },
  isShallowRepository: { help: 'print true or false' },
} as const;

function factOf(repo: Repository, key: string, value: unknown, absolute: boolean): string | boolean | undefined {
  const { own, common, prefix, isBare } = repo;
  const cwd = repo.fs.getcwd();
  const near = (path: string): string =>
    absolute || !(isWithin(cwd, path) || (prefix && isWithin(repo.root, path))) ? path : relativePath(cwd, path);
  if (key === 'showToplevel' && isBare) throw fatal('this operation must be run in a work tree');
  const facts: Record<string, string | boolean> = {
    showToplevel: repo.root,
    showPrefix: prefix,
    showCdup: prefix.replace(/[^/]+/g, '..'),
    gitDir: prefix ? own.path : near(own.path),
    absoluteGitDir: own.path,
    gitCommonDir: near(common.path),
    gitPath: near((/^(hooks|info|objects|refs|config)/.test(`${value}`) ? common : own).pathOf(`${value}`)),
    isInsideWorkTree: !isBare,
    isInsideGitDir: isWithin(own.path, cwd),
    isBareRepository: isBare && repo.config.flag('core.bare'),
    isShallowRepository: common.has('shallow'),
  } satisfies Record<keyof typeof FACTS, unknown>;
  return facts[key];
}

export const revParse = defineSubcommand({
  name: 'rev-parse',
  summary: 'Turn revisions into ids, and describe the repository.',
  usage: '[REVISION]...',
  needs: 'repository',
  exactNames: true,
  options: {
    verify: { help: 'take exactly one object' },
    short: { value: 'N', implied: '7', parse: integer, help: 'shorten ids' },
    abbrevRef: { help: 'print short names of references' },
    symbolicFullName: { help: 'print whole names of references' },
    pathFormat: { value: 'FORM', choices: ['absolute'], help: 'print absolute paths' },
    all: { help: 'take every reference' },
    branches: { help: 'take every branch' },
    tags: { help: 'take every tag' },
    remotes: { help: 'take every remote branch' },
    quiet: QUIET,
    ...FACTS,
  },
  *run(repo, { verify, short, abbrevRef, symbolicFullName, pathFormat, quiet }, typed, { given }) {
    const operands = [...typed, ...given.flatMap(({ key }) => refsOfOption(repo, key, '') ?? [])];
    const noSingle = quiet ? new GitError('') : fatal('Needed a single revision');
    if ((verify || short) && operands.length !== 1) throw noSingle;
    for (const [at, name] of [...operands, undefined].entries()) {
      repo.print(
        lines(
          given.filter(({ key, position }) => position === at && key in FACTS),
          ({ key, value }) => `${factOf(repo, key, value, !!pathFormat)}`,
        ),
      );
      if (name === undefined) return;
      const tips = yield* findRange(repo, name);
      if ((verify || short) && tips?.length !== 1) throw noSingle;
      if (!tips) repo.print(`${name}\n`);
      if (!tips && !repo.fs.find(name)) yield* requireObject(repo, name);
      const ref = (abbrevRef || symbolicFullName) && refOf(repo, name);
      if (ref) repo.print(`${abbrevRef ? repo.refs.shorten(repo.refs.follow(ref)) : repo.refs.follow(ref)}\n`);
      else if (ref === false)
        repo.print(
          lines(
            tips?.toReversed() ?? [],
            ({ oid, excluded }) => (excluded ? '^' : '') + repo.objects.abbreviate(oid, short ?? 40),
          ),
        );
    }
  },
});
