import type { Files } from '../../fs/files.ts';
import { EXECUTE } from '../../fs/inode.ts';
import { dirName, isWithin, joinPath, relativePath, resolvePath } from '../../fs/paths.ts';
import { type Process, type SpawnOptions, streamOf, type Task } from '../../kernel/index.ts';
import { encode } from '../../text/codec.ts';
import { fatal } from './errors.ts';
import { Config } from './store/config.ts';
import { Folder } from './store/folder.ts';
import { Index } from './store/index-file.ts';
import { ObjectStore } from './store/objects.ts';
import { Refs } from './store/refs.ts';
import { signatureOf } from './store/signatures.ts';
import { COLORED, type Paint, PLAIN, quotePath } from './wording.ts';

const isGitDirectory = (fs: Files, path: string): boolean =>
  fs.find(`${path}/HEAD`)?.type === 'file' && (fs.isDirectory(`${path}/objects`) || !!fs.find(`${path}/commondir`));

/** The git directory that a folder's `.git` is or points to. */
export function gitDirectoryIn(fs: Files, folder: string): string | undefined {
  let path = joinPath(folder, '.git');
  if (fs.find(path)?.type === 'file') path = resolvePath(folder, fs.readText(path).replace('gitdir:', '').trim());
  return isGitDirectory(fs, path) ? path : undefined;
}

/** A repository as one run of git sees it. Paths count from the top of the work tree unless they say otherwise. */
export class Repository {
  readonly proc: Process;
  readonly fs: Files;
  /** False outside any repository, where a few subcommands still work. */
  readonly exists: boolean;
  /** What belongs to this work tree, such as HEAD and the index. */
  readonly own: Folder;
  /** What all work trees share. */
  readonly common: Folder;
  readonly root: string;
  readonly isBare: boolean;
  /** The way from the top to the working directory: empty, or with a slash at its end. */
  readonly prefix: string;
  readonly indexPath: string;
  readonly config: Config;
  readonly objects: ObjectStore;
  readonly refs: Refs;
  readonly #escapesUnicode: boolean;
  #index: Index | undefined;

  constructor(
    proc: Process,
    gitDir: string | undefined,
    root: string | undefined,
    indexFile = proc.env.get('GIT_INDEX_FILE'),
  ) {
    const cwd = proc.fs.getcwd();
    this.proc = proc;
    this.fs = proc.fs;
    this.exists = gitDir !== undefined;
    this.own = new Folder(this.fs, gitDir ?? '/dev/null');
    this.common = new Folder(this.fs, resolvePath(this.own.path, this.own.read('commondir')?.trim() ?? '.'));
    this.root = root ?? this.own.path;
    this.isBare = root === undefined;
    this.indexPath = indexFile ? resolvePath(this.root, indexFile) : this.own.pathOf('index');
    this.prefix = root && root !== cwd && isWithin(root, cwd) ? `${relativePath(root, cwd)}/` : '';
    this.config = new Config(proc, this.common.pathOf('config'));
    this.objects = new ObjectStore(proc, this.common, Number(this.config.get('core.abbrev')) || 7);
    const keepsLogs = this.config.flag('core.logAllRefUpdates', !this.isBare);
    this.refs = new Refs(this.own, this.common, keepsLogs, () => signatureOf(proc.env, this.config, 'committer'));
    this.#escapesUnicode = this.config.flag('core.quotePath', true);
  }

  /** The repository that is the folder or has its top there. */
  static at(proc: Process, folder: string): Repository | undefined {
    const gitDir = gitDirectoryIn(proc.fs, folder);
    if (gitDir) return new Repository(proc, gitDir, folder);
    return isGitDirectory(proc.fs, folder) ? new Repository(proc, folder, undefined) : undefined;
  }

  static discover(proc: Process): Repository {
    const cwd = proc.fs.getcwd();
    const [gitDir, workTree] = ['GIT_DIR', 'GIT_WORK_TREE']
      .map((name) => proc.env.get(name))
      .map((path) => path && resolvePath(cwd, path));
    if (gitDir) {
      const named = new Repository(proc, isGitDirectory(proc.fs, gitDir) ? gitDir : undefined, workTree || cwd);
      return !workTree && named.config.flag('core.bare') ? new Repository(proc, gitDir, undefined) : named;
    }
    for (let folder = cwd; ; folder = dirName(folder)) {
      const found = Repository.at(proc, folder);
      if (found) return workTree ? new Repository(proc, found.own.path, workTree) : found;
      if (folder === '/') return new Repository(proc, undefined, cwd);
    }
  }

  checkExists(): void {
    if (!this.exists) throw fatal('not a git repository (or any of the parent directories): .git');
  }

  get index(): Index {
    this.#index ??= new Index(this.fs, this.indexPath);
    return this.#index;
  }

  /** Drops unsaved changes, and reads the index anew when it is next needed. */
  forgetIndex(): void {
    this.#index = undefined;
  }

  /** The commit that is checked out; none on a branch that has no commit yet. */
  get head(): string | undefined {
    return this.refs.resolve('HEAD');
  }

  /** The short name of the branch that is checked out. */
  get branch(): string | undefined {
    return this.refs.targetOf('HEAD')?.replace(/^refs\/heads\//, '');
  }

  absolute(path: string): string {
    return joinPath(this.root, path);
  }

  /** A path as seen from the working directory. */
  relative(path: string): string {
    return this.prefix ? relativePath(this.prefix, path) + (path.endsWith('/') ? '/' : '') : path;
  }

  quote(path: string): string {
    return quotePath(path, this.#escapesUnicode);
  }

  /** A path that ends a record: quoted with a newline, or raw with a NUL. */
  record(path: string, nul: boolean): string {
    return nul ? `${path}\0` : `${this.quote(path)}\n`;
  }

  print(text: string): void {
    this.proc.stdout.print(text);
  }

  /** Prints a line on stderr. */
  tell(line: string): void {
    this.proc.printError(`${line}\n`);
  }

  painter(topic: string, { color, noColor }: { color?: string; noColor?: boolean } = {}): Paint {
    const when = noColor ? 'never' : (color ?? this.config.get(`color.${topic}`) ?? this.config.get('color.ui'));
    const onTerminal = when !== 'never' && when !== 'false' && this.proc.fds.find(1)?.terminal !== undefined;
    return when === 'always' || onTerminal ? COLORED : PLAIN;
  }

  runShell(script: string, args: readonly string[]): Task<number> {
    const argv = ['/bin/sh', '-c', args.length > 0 ? `${script} "$@"` : script, script, ...args];
    return this.#run(argv, { env: new Map(this.proc.env).set('GIT_PREFIX', this.prefix) });
  }

  runGit(args: readonly string[]): Task<number> {
    return this.#run(['/usr/bin/git', ...args]);
  }

  /** Runs a hook where there is one, and tells whether it agrees. The index must be saved: the hook may change it. */
  *runHook(name: string, args: readonly string[] = [], input = ''): Task<boolean> {
    const path = resolvePath(this.root, `${this.config.get('core.hooksPath') ?? this.common.pathOf('hooks')}/${name}`);
    if (this.fs.find(path)?.type !== 'file' || !this.fs.allows(path, EXECUTE)) return true;
    const env = new Map(this.proc.env);
    if (this.indexPath !== this.own.pathOf('index')) env.set('GIT_INDEX_FILE', this.indexPath);
    const streams = { stdin: streamOf(encode(input)), stdout: this.proc.fds.find(2) };
    return (yield* this.#run([path, ...args], { env, ...streams })) === 0;
  }

  *#run(argv: readonly string[], options?: SpawnOptions): Task<number> {
    const status = yield* this.proc.run(argv, { cwd: this.root, ...options });
    this.forgetIndex();
    return status;
  }
}
