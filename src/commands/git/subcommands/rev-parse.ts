import { isWithin, relativePath } from '../../../fs/paths.ts';
import type { OptionValues } from '../../../kernel/index.ts';
import { followGitFile, isGitDirectory } from '../discovery.ts';
import { fatal, GitError } from '../errors.ts';
import type { Tip } from '../history/revisions.ts';
import { findRange, refOf, requireObject } from '../history/revisions.ts';
import { REF_SET_OPTIONS, refsOfOption } from '../history/selection.ts';
import type { Repository } from '../repository.ts';
import { LOCAL_VARIABLES } from '../repository.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { superprojectOf } from '../work/nested.ts';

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
  showObjectFormat: { help: 'print sha1' },
  showSuperprojectWorkingTree: { help: 'print the top of the work tree whose submodule this is' },
} as const;

function factOf(repo: Repository, key: string, value: unknown, form: string | undefined): string | boolean | undefined {
  const { own, common, prefix, isBare } = repo;
  const cwd = repo.fs.getcwd();
  const isInside = !isBare && isWithin(repo.root, cwd);
  function near(path: string): string {
    if (form === 'relative') return relativePath(cwd, path);
    const isClose = isWithin(cwd, path) || (prefix && isWithin(repo.root, path));
    return isClose && !form ? relativePath(cwd, path) : path;
  }
  if (key === 'showToplevel' && isBare) throw fatal('this operation must be run in a work tree');
  const facts: Record<string, string | boolean | undefined> = {
    showToplevel: form === 'relative' ? `${near(repo.root)}/` : repo.root,
    showPrefix: prefix,
    showCdup: isInside ? prefix.replace(/[^/]+/g, '..') : undefined,
    showObjectFormat: 'sha1',
    showSuperprojectWorkingTree: key === 'showSuperprojectWorkingTree' ? superprojectOf(repo)?.root : undefined,
    gitDir: (!form && repo.proc.env.get('GIT_DIR')) || (prefix && !form ? own.path : near(own.path)),
    absoluteGitDir: own.path,
    gitCommonDir: near(common.path),
    gitPath: near(
      (/^(hooks|info|objects|refs(?!\/bisect)|config$|packed-refs|shallow|logs\/refs|worktrees|remotes)/.test(
        `${value}`,
      )
        ? common
        : own
      ).pathOf(`${value}`),
    ),
    isInsideWorkTree: isInside,
    isInsideGitDir: isWithin(own.path, cwd),
    isBareRepository: isBare && repo.config.flag('core.bare', true),
    isShallowRepository: common.has('shallow'),
  } satisfies Record<keyof typeof FACTS, unknown>;
  return facts[key];
}

const OPTIONS = {
  verify: { help: 'take exactly one object' },
  short: { value: 'N', implied: '', help: 'shorten ids' },
  abbrevRef: {
    value: 'MODE',
    implied: 'strict',
    choices: ['strict', 'loose'],
    help: 'print short names of references',
  },
  symbolic: { help: 'print names as they were given' },
  symbolicFullName: { help: 'print whole names of references' },
  pathFormat: { value: 'FORM', choices: ['absolute', 'relative'], help: 'print the paths that follow in this form' },
  default: { value: 'REVISION', help: 'take this where no revision is given' },
  revsOnly: { help: 'print no paths' },
  noRevs: { help: 'print no revisions' },
  sqQuote: { help: 'quote the other arguments for a shell' },
  resolveGitDir: { value: 'PATH', help: 'print the repository that PATH is or points to' },
  localEnvVars: { help: 'list the variables that tie git to one repository' },
  ...REF_SET_OPTIONS,
  quiet: QUIET,
  ...FACTS,
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** Formats one end of a range. Returns nothing where only references are wanted and it is not one. */
function spellTip(
  repo: Repository,
  { oid, name, ref: known }: Tip,
  { abbrevRef, symbolicFullName, symbolic, short }: Options,
): string | undefined {
  if (!abbrevRef && !symbolicFullName)
    return symbolic ? name : repo.objects.abbreviate(oid, short === undefined ? 40 : Number(short) || undefined);
  const ref = known ?? refOf(repo, name);
  return ref && (abbrevRef ? repo.refs.shorten(repo.refs.follow(ref), abbrevRef === 'strict') : repo.refs.follow(ref));
}

export const revParse = defineSubcommand({
  name: 'rev-parse',
  summary: 'Turn revisions into ids, and describe the repository.',
  usage: '[REVISION]...',
  needs: 'nothing',
  exactNames: true,
  options: OPTIONS,
  rewrite: (args) => (args[0] === '--sq-quote' ? [args[0], '--', ...args.slice(1)] : args),
  missing: ['--parseopt', '--sq'],
  *run(repo, options, typed, { given, dashes }) {
    if (options.sqQuote) return repo.print(`${lines(typed, (word) => ` '${word.replace(/['!]/g, "'\\$&'")}'`, '')}\n`);
    if (options.localEnvVars) return repo.print(lines(LOCAL_VARIABLES));
    if (options.resolveGitDir) {
      const path = followGitFile(repo.fs, options.resolveGitDir);
      if (!isGitDirectory(repo.fs, path)) throw fatal(`not a gitdir '${options.resolveGitDir}'`);
      return repo.print(`${path}\n`);
    }
    repo.checkExists();
    const operands = typed.length === 0 && options.default ? [options.default] : typed;
    const isSingle = options.verify || options.short !== undefined;
    const noSingle = options.quiet ? new GitError('') : fatal('Needed a single revision');
    if (isSingle && (dashes ?? operands.length) !== 1) throw noSingle;
    let [isNegated, form] = [false, undefined as string | undefined];
    const printTips = (tips: readonly Tip[]): void => {
      const spelled = tips
        .map((tip) => ({ ...tip, text: spellTip(repo, tip, options) }))
        .filter(({ text }) => text && !options.noRevs);
      repo.print(lines(spelled, ({ excluded, text }) => (!!excluded !== isNegated ? '^' : '') + text));
    };
    for (const [at, name] of [...operands, undefined].entries()) {
      for (const option of given.filter(({ position }) => position === at)) {
        if (option.key === 'not') isNegated = !isNegated;
        if (option.key === 'pathFormat') form = option.value;
        const fact = option.key in FACTS ? factOf(repo, option.key, option.value, form) : undefined;
        if (fact !== undefined) repo.print(`${fact}\n`);
        printTips(refsOfOption(repo, option, given) ?? []);
      }
      if (at === dashes) return repo.print(isSingle || options.revsOnly ? '' : lines(['--', ...operands.slice(at)]));
      if (name === undefined) return;
      const tips = yield* findRange(repo, name);
      if (isSingle && tips?.length !== 1) throw noSingle;
      // A range's end comes first. The parents of `A^!` keep their order.
      if (tips)
        printTips(
          name.includes('..')
            ? tips.toReversed()
            : [...tips.filter((tip) => !tip.excluded), ...tips.filter((tip) => tip.excluded)],
        );
      if (tips || options.revsOnly) continue;
      if (dashes !== undefined) throw fatal(`bad revision '${name}'`);
      repo.print(`${name}\n`);
      if (!repo.fs.find(name) && !/[*?[]/.test(name)) yield* requireObject(repo, name);
    }
  },
});
