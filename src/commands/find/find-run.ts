import type { Following, Visit } from '../../fs/walk.ts';
import { CommandError, type Process, type Step, type Task } from '../../kernel/index.ts';
import type { RegexDialect } from '../../text/regex/index.ts';

/** A test or an action. Only those that run or ask something need a task. */
export type Predicate = (visit: Visit) => Step<boolean>;

/** Makes a predicate from the arguments that follow its name. */
export type Primary = (search: FindRun, name: string) => Step<Predicate>;

export const always: Predicate = () => true;

/** One run of find: the arguments that are still to be read, and what those so far have set. */
export class FindRun {
  readonly proc: Process;
  readonly args: readonly string[];
  position = 0;
  follow: Following = 'none';
  minDepth = 0;
  maxDepth = Infinity;
  /** Directories come after what they hold. */
  depthFirst = false;
  dialect: RegexDialect = 'emacs';
  /** What ages are counted from. */
  originMs: number;
  /** The file that lists the starting points. */
  rootsFrom: string | undefined;
  /** Without an action, all that matches is printed. */
  hasAction = false;
  hasQuit = false;
  /** What must run at the end, such as the last batch of `-exec … +`. */
  readonly finishers: (() => Task<unknown>)[] = [];

  constructor(proc: Process, args: readonly string[]) {
    this.proc = proc;
    this.args = args;
    this.originMs = proc.fs.tree.now();
  }

  peek(): string | undefined {
    return this.args[this.position];
  }

  /** Passes over the next argument if it is one of these. */
  accept(...words: string[]): boolean {
    const found = words.includes(this.args[this.position]);
    if (found) this.position++;
    return found;
  }

  /** The next argument, which the primary `name` needs. */
  take(name: string): string {
    if (this.position >= this.args.length) throw new CommandError(`missing argument to \`${name}'`);
    return this.args[this.position++];
  }
}

export const invalidArgument = (text: string, name: string): CommandError =>
  new CommandError(`invalid argument \`${text}' to \`${name}'`);
