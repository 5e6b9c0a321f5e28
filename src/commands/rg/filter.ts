// Which of the paths in a tree rg searches.
import { type DirectoryNode, pathOfDirectory, READ } from '../../fs/inode.ts';
import { isWithin, joinPath } from '../../fs/paths.ts';
import type { Visit } from '../../fs/walk.ts';
import type { GivenOption, Process } from '../../kernel/index.ts';
import { IgnoreRules } from '../../text/gitignore.ts';
import type { options, RipgrepFlags } from './options.ts';
import { defineTypes, globsOf } from './types.ts';

/** The ignore files of one directory, strongest first. */
const IGNORE_FILES = ['.rgignore', '.ignore', '.gitignore', '.git/info/exclude'];

/** A directory, with the rules of its ignore files in the order of `IGNORE_FILES`. */
interface IgnoreDirectory {
  /** Absolute, ending in a slash. */
  readonly path: string;
  readonly parent: IgnoreDirectory | undefined;
  readonly isRepository: boolean;
  readonly inRepository: boolean;
  readonly rules: readonly (IgnoreRules | undefined)[];
}

export class SearchFilter {
  readonly #proc: Process;
  readonly #flags: RipgrepFlags;
  /** The working directory, ending in a slash. */
  readonly #cwd: string;
  /** Some glob names files to search, so those that no glob names are left out. */
  readonly #needsGlob: boolean;
  /** In `#globs` and `#types`, a match selects a file and a negated match rejects it. */
  readonly #globs: readonly IgnoreRules[];
  readonly #types: IgnoreRules;
  readonly #extraRules: readonly IgnoreRules[];
  readonly #globalRules: IgnoreRules | undefined;
  readonly #usedFiles: readonly boolean[];
  readonly #levels = new WeakMap<Visit, IgnoreDirectory>();

  constructor(proc: Process, flags: RipgrepFlags, given: GivenOption<typeof options>[]) {
    this.#proc = proc;
    this.#flags = flags;
    this.#cwd = joinPath(pathOfDirectory(proc.fs.cwd), '');
    this.#needsGlob = [...flags.glob, ...flags.iglob].some((glob) => glob[0] !== '!');
    this.#globs = [
      new IgnoreRules(flags.iglob.join('\n'), { braces: true, ignoreCase: true }),
      new IgnoreRules(flags.glob.join('\n'), { braces: true, ignoreCase: flags.globCaseInsensitive }),
    ];
    const types = defineTypes(flags);
    const typeGlobs = given.flatMap(({ key, value }) =>
      key === 'type' || key === 'typeNot'
        ? globsOf(types, value).map((glob) => (key === 'type' ? glob : `!${glob}`))
        : [],
    );
    this.#types = new IgnoreRules(typeGlobs.join('\n'), { braces: true });
    const usesAny = !flags.noIgnore && flags.unrestricted === 0;
    const usesDot = usesAny && !flags.noIgnoreDot;
    const usesGit = usesAny && !flags.noIgnoreVcs;
    this.#usedFiles = [usesDot, usesDot, usesGit, usesGit && !flags.noIgnoreExclude];
    this.#globalRules =
      usesGit && !flags.noIgnoreGlobal ? this.#read(`${proc.env.get('HOME')}/.config/git/ignore`) : undefined;
    this.#extraRules = flags.noIgnoreFiles ? [] : flags.ignoreFile.map((path) => this.#parse(path)).reverse();
  }

  /** Call for each visit in turn. What was named on the command line is always wanted. */
  wants(visit: Visit): boolean {
    const { inode, parent, name } = visit;
    const above = parent && this.#levels.get(parent);
    if (above && !this.#passes(visit, above)) return false;
    if (inode.type === 'directory') {
      this.#levels.set(visit, above ? this.#level(`${above.path + name}/`, above) : this.#topLevel(inode));
    }
    return true;
  }

  #passes({ inode, name, path }: Visit, level: IgnoreDirectory): boolean {
    const flags = this.#flags;
    const isDirectory = inode.type === 'directory';
    if (!isDirectory && (inode.type !== 'file' || inode.size > flags.maxFilesize)) return false;
    const cwd = this.#cwd;
    const shown = isWithin(cwd, path) ? path.slice(cwd.length) : path.replace(/^(\.?\/)+/, '');
    for (const globs of this.#globs) {
      const rule = globs.match(shown, isDirectory);
      if (rule) return !rule.negated;
    }
    if (!isDirectory && this.#needsGlob) return false;
    const ignored = this.#isIgnored(level, name, shown, isDirectory);
    if (ignored) return false;
    const type = isDirectory ? undefined : this.#types.match(name, false);
    if (type || (!isDirectory && flags.type.length > 0)) return type?.negated === false;
    return ignored === false || name[0] !== '.' || flags.hidden || flags.unrestricted > 1;
  }

  /** Returns `undefined` if no rule matches the path. */
  #isIgnored(level: IgnoreDirectory, name: string, shown: string, isDirectory: boolean): boolean | undefined {
    const path = level.path + name;
    const usesGit = level.inRepository || this.#flags.noRequireGit;
    for (let kind = 0; kind < IGNORE_FILES.length; kind++) {
      const isGits = IGNORE_FILES[kind].startsWith('.git');
      for (let at: IgnoreDirectory | undefined = level; at && (usesGit || !isGits); at = at.parent) {
        const rule = at.rules[kind]?.match(path.slice(at.path.length), isDirectory);
        if (rule) return !rule.negated;
        if (isGits && at.isRepository) break;
      }
    }
    for (const rules of [usesGit ? this.#globalRules : undefined, ...this.#extraRules]) {
      const rule = rules?.match(shown, isDirectory);
      if (rule) return !rule.negated;
    }
    return undefined;
  }

  #topLevel(directory: DirectoryNode, reads = true): IgnoreDirectory {
    const parent =
      directory.parent === directory ? undefined : this.#topLevel(directory.parent, !this.#flags.noIgnoreParent);
    return this.#level(joinPath(pathOfDirectory(directory), ''), parent, reads);
  }

  #level(path: string, parent: IgnoreDirectory | undefined, reads = true): IgnoreDirectory {
    const isRepository = this.#proc.fs.find(`${path}.git`) !== undefined;
    const rules = IGNORE_FILES.map((file, kind) =>
      reads && this.#usedFiles[kind] ? this.#read(path + file) : undefined,
    );
    return { path, parent, rules, isRepository, inRepository: isRepository || parent?.inRepository === true };
  }

  #read(path: string): IgnoreRules | undefined {
    const { fs } = this.#proc;
    return fs.find(path)?.type === 'file' && fs.allows(path, READ) ? this.#parse(path) : undefined;
  }

  #parse(path: string): IgnoreRules {
    return new IgnoreRules(this.#proc.fs.readText(path), {
      braces: true,
      ignoreCase: this.#flags.ignoreFileCaseInsensitive,
    });
  }
}
