import type { Files } from '../../fs/files.ts';
import { EXECUTE, type Inode } from '../../fs/inode.ts';
import { isWithin, joinPath, relativePath, resolvePath } from '../../fs/paths.ts';
import type { Environment } from '../../kernel/index.ts';
import { createPipe, Input, type Process, type SpawnOptions, streamOf, type Task } from '../../kernel/index.ts';
import { NO_BYTES } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';
import type { Paint } from './colors.ts';
import { COLORED, PLAIN, parseColor } from './colors.ts';
import { checkSupported, findPlace, gitDirectoryIn, isGitDirectory } from './discovery.ts';
import { failure, fatal, hint } from './errors.ts';
import { Config } from './store/config.ts';
import { parseNumber } from './store/config-file.ts';
import { Folder } from './store/folder.ts';
import { Index } from './store/index-file.ts';
import { ObjectStore } from './store/objects.ts';
import { Refs } from './store/refs.ts';
import { signatureOf } from './store/signatures.ts';
import { quotePath } from './wording.ts';

/** The variables that tie a run of git to one repository. A git that works on another must not inherit them. */
export const LOCAL_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_PREFIX'];

const shellCommand = (script: string, args: readonly string[]): string[] => [
  '/bin/sh',
  '-c',
  args.length > 0 ? `${script} "$@"` : script,
  script,
  ...args,
];

export const withoutRepository = (env: Environment): Map<string, string> =>
  new Map([...env].filter(([name]) => !LOCAL_VARIABLES.includes(name)));

/** `keepsIndex` is for a program that runs in the middle of a change to the index, and does not use it. */
type RunOptions = SpawnOptions & { readonly keepsIndex?: boolean };

/** Gives nothing where the length is left to the size of the repository. */
function abbreviationLength(config: Config): number | undefined {
  const value = config.get('core.abbrev') ?? 'auto';
  if (value === 'auto') return undefined;
  const length = /^(no|false|off|)$/.test(value) ? 40 : parseNumber('core.abbrev', value);
  if (length < 4 || length > 40) throw failure(`abbrev length out of range: ${length}`, 128);
  return length;
}

/** A repository as one run of git sees it. Paths count from the top of the work tree unless they say otherwise. */
export class Repository {
  readonly proc: Process;
  readonly fs: Files;
  /** False outside any repository, where a few subcommands still work. */
  readonly exists: boolean;
  /** The folder of the files that belong to this work tree alone, such as HEAD and the index. */
  readonly own: Folder;
  /** The folder of the files that all work trees share, such as objects and branches. */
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
  #rootNode: Inode | undefined;

  constructor(proc: Process, gitDir: string | undefined, root: string | undefined, indexFile?: string) {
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
    this.config = new Config(proc, this.own, this.common);
    this.objects = new ObjectStore(proc, this.common, abbreviationLength(this.config));
    const logging = this.config.choice('core.logAllRefUpdates', ['always']) ?? `${!this.isBare}`;
    this.refs = new Refs(this.own, this.common, logging, () => signatureOf(proc.env, this.config, 'committer'));
    this.#escapesUnicode = this.config.flag('core.quotePath', true);
  }

  /**
   * Opens the repository whose work tree starts at a folder, or the bare one that is the folder. It does not search
   * upwards.
   */
  static at(proc: Process, folder: string): Repository | undefined {
    const gitDir = gitDirectoryIn(proc.fs, folder);
    if (gitDir) return new Repository(proc, gitDir, folder);
    return isGitDirectory(proc.fs, folder) ? new Repository(proc, folder, undefined) : undefined;
  }

  static discover(proc: Process): Repository {
    const { gitDir, root } = findPlace(proc);
    const [workTree, indexFile] = ['GIT_WORK_TREE', 'GIT_INDEX_FILE'].map((name) => proc.env.get(name));
    const found = new Repository(proc, gitDir, root, indexFile);
    const isLinked = found.own.has('commondir');
    const configured = isLinked ? undefined : found.config.get('core.worktree');
    let top = root;
    if (workTree) top = resolvePath(proc.fs.getcwd(), workTree);
    else if (gitDir && !isLinked && found.config.flag('core.bare')) top = undefined;
    else if (gitDir && configured) top = resolvePath(gitDir, configured);
    return top === root
      ? found
      : new Repository(proc, gitDir, top && proc.fs.find(top) ? proc.fs.realpath(top) : top, indexFile);
  }

  checkExists(): void {
    const named = this.proc.env.get('GIT_DIR');
    if (!this.exists)
      throw fatal(
        named ? `not a git repository: '${named}'` : 'not a git repository (or any of the parent directories): .git',
      );
    checkSupported(this.config);
  }

  get index(): Index {
    this.#index ??= new Index(this.fs, this.indexPath, this.objects.cache);
    return this.#index;
  }

  /** The directory at the top of the work tree. */
  get rootNode(): Inode | undefined {
    if (this.#rootNode?.type !== 'directory' || this.#rootNode.removed) this.#rootNode = this.fs.find(this.root);
    return this.#rootNode;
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

  /** Formats a path that ends a line of output: quoted and with a newline, or for `-z` as it is and with a NUL. */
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

  /** Prints advice on stderr, unless `advice.NAME` is off. */
  advise(name: string, text: string): void {
    if (this.advises(name)) this.tell(hint(text));
  }

  advises(name: string): boolean {
    return this.config.flag(`advice.${name}`, true);
  }

  /** What starts a comment in a message that is edited. */
  get commentChar(): string {
    const value = this.config.get('core.commentChar') ?? 'auto';
    return value === 'auto' ? '#' : value;
  }

  painter(topic: string, { color, noColor }: { color?: string; noColor?: boolean } = {}): Paint {
    const when = noColor ? 'never' : (color ?? this.config.get(`color.${topic}`) ?? this.config.get('color.ui'));
    const onTerminal = when !== 'never' && when !== 'false' && this.proc.fds.find(1)?.terminal !== undefined;
    if (when !== 'always' && !onTerminal) return PLAIN;
    return (code, text, slot) => {
      const configured = slot && this.config.get(slot.includes('.') ? `color.${slot}` : `color.${topic}.${slot}`);
      return COLORED(configured === undefined ? code : parseColor(configured), text);
    };
  }

  runShell(script: string, args: readonly string[], options: RunOptions = {}): Task<number> {
    return this.#run(shellCommand(script, args), {
      env: this.#environment().set('GIT_PREFIX', this.prefix),
      ...options,
    });
  }

  /** Runs a configured command, such as a filter, and gives what it prints. Nothing if it fails. */
  *outputOf(script: string, args: readonly string[], input: Uint8Array = NO_BYTES): Task<Uint8Array | undefined> {
    const { proc } = this;
    const { reader, writer } = createPipe();
    const output = new Input(proc, proc.adopt(reader), script);
    const child = proc.spawn(shellCommand(script, args), { cwd: this.root, stdin: streamOf(input), stdout: writer });
    const bytes = yield* output.readAll();
    output.close();
    return (yield* proc.wait(child)) === 0 ? bytes : undefined;
  }

  runGit(args: readonly string[], options: SpawnOptions = {}): Task<number> {
    return this.#run(['/usr/bin/git', ...args], { env: this.#environment(), ...options });
  }

  /**
   * Runs a hook, and returns false if it fails. A missing hook passes. Save the index first, since the hook may change
   * it.
   */
  *runHook(
    name: string,
    args: readonly string[] = [],
    input = '',
    variables: Record<string, string> = {},
  ): Task<boolean> {
    const path = resolvePath(this.root, `${this.config.path('core.hooksPath') ?? this.common.pathOf('hooks')}/${name}`);
    if (this.fs.find(path)?.type !== 'file') return true;
    if (!this.fs.allows(path, EXECUTE)) {
      const cure = 'You can disable this warning with `git config advice.ignoredHook false`.';
      this.advise(
        'ignoredHook',
        `The '${this.nearPath(path)}' hook was ignored because it's not set as executable.\n${cure}`,
      );
      return true;
    }
    const env = new Map([...this.#environment().set('GIT_PREFIX', this.prefix), ...Object.entries(variables)]);
    const streams = { stdin: streamOf(encode(input)), stdout: this.proc.fds.find(2) };
    return (yield* this.#run([path, ...args], { env, ...streams })) === 0;
  }

  /** An absolute path as a program that runs at the top of the work tree would name it. */
  nearPath(path: string): string {
    return isWithin(this.root, path) ? relativePath(this.root, path) : path;
  }

  /**
   * The environment for a program that runs at the top of the work tree. A git that it starts finds this repository.
   */
  #environment(): Map<string, string> {
    const env = withoutRepository(this.proc.env);
    if (this.indexPath !== this.own.pathOf('index')) env.set('GIT_INDEX_FILE', this.indexPath);
    if (!this.exists || gitDirectoryIn(this.fs, this.root) === this.own.path) return env;
    return this.isBare ? env.set('GIT_DIR', '.') : env.set('GIT_DIR', this.own.path).set('GIT_WORK_TREE', this.root);
  }

  *#run(argv: readonly string[], options?: RunOptions): Task<number> {
    const status = yield* this.proc.run(argv, { cwd: this.root, ...options });
    if (!options?.keepsIndex) this.forgetIndex();
    this.#rootNode = undefined;
    this.refs.rescan();
    this.objects.rescan();
    return status;
  }
}
