// Brings targets up to date. Under -j, the graph is walked again each time that recipes have ended.
import { PARK, type Process, type Task } from '../../kernel/index.ts';
import type { MakeContext } from './context.ts';
import { applyPatternRule } from './implicit.ts';
import type { MakeFlags } from './options.ts';
import { automaticScope, expandRecipe, runCommands } from './recipes.ts';
import { type MakeTarget, prerequisitesOf } from './rules.ts';
import type { VariableScope } from './variables.ts';
import { stemOf, timeOf } from './words.ts';

type BuildResult = 'done' | 'failed' | 'pending';

interface BuildNode {
  readonly target: MakeTarget;
  readonly scope: VariableScope;
  /** Where the file was found. */
  path: string;
  /** Absent for a file that is missing or phony. */
  time: number | undefined;
  state?: BuildResult | 'visiting' | 'running';
  /** The number of the last walk over the graph that visited this node. */
  walk?: number;
  /** The node is one of a target's `::` rules. */
  isPart?: boolean;
}

export class TargetBuilder {
  status = 0;
  /** While makefiles are remade, -n, -t, -q and -B are off. */
  flags: MakeFlags;
  /** Failures go unreported and stop nothing. */
  quiet = false;
  /** How many recipes had something to run. */
  started = 0;
  readonly #make: MakeContext;
  readonly #proc: Process;
  readonly #nodes = new Map<MakeTarget, BuildNode>();
  readonly #running = new Map<Process, BuildNode[]>();
  readonly #temporary: string[] = [];
  readonly #slots: number;
  #walk = 0;
  #halted = false;

  constructor(make: MakeContext) {
    this.#make = make;
    this.#proc = make.proc;
    this.flags = make.flags;
    // Jobs take only a small share of the process limit, which leaves room for what the recipes start.
    this.#slots = make.rules.declares('.NOTPARALLEL')
      ? 1
      : Math.min(make.flags.jobs ?? 1, Math.ceil(make.proc.limits.processes / 32));
  }

  /** Makes the goals, and calls `report` as each one ends. */
  *build(goals: string[], report?: (target: MakeTarget, result: BuildResult, worked: boolean) => void): Task {
    let left = goals.map((name) => ({
      target: this.#make.rules.target(name),
      worked: false,
      result: 'pending' as BuildResult,
    }));
    while (left.length > 0 && !this.#halted) {
      this.#walk++;
      for (const goal of left) {
        const before = this.started;
        goal.result = yield* this.#update(yield* this.#nodeOf(goal.target, this.#make.globals));
        goal.worked ||= this.started > before;
        if (this.#halted) break;
        if (goal.result !== 'pending') report?.(goal.target, goal.result, goal.worked);
      }
      left = left.filter(({ result }) => result === 'pending');
      if (left.length > 0) yield* this.#waitUntil(Math.max(this.#running.size - 1, 0));
    }
  }

  /** Waits for the recipes that still run, and removes the intermediate files. */
  *finish(): Task {
    const proc = this.#proc;
    const { flags } = this;
    if (this.#running.size > 0) proc.warn('*** Waiting for unfinished jobs....');
    yield* this.#waitUntil(0);
    const names = this.#temporary.splice(0).filter((name) => flags.dryRun || proc.fs.find(name));
    if (names.length === 0 || flags.touch || flags.question) return;
    if (!flags.silent) proc.stdout.print(`rm ${names.join(' ')}\n`);
    if (!flags.dryRun) for (const name of names) proc.fs.unlink(name);
  }

  *#nodeOf(target: MakeTarget, outer: VariableScope): Task<BuildNode> {
    const known = this.#nodes.get(target);
    if (known) return known;
    const make = this.#make;
    const { rules } = make;
    const { fs } = this.#proc;
    const { name } = target;
    const isPhony = rules.lists('.PHONY', name);
    const path = isPhony ? name : (rules.locate(fs, name) ?? name);
    if (path !== name && !target.recipe && rules.targets.get(path)?.recipe)
      return yield* this.#nodeOf(rules.target(path), outer);
    let scope: VariableScope = { table: new Map(), outer, inherits: true };
    const patterns = [...rules.patternVariables].filter(([pattern]) => stemOf(pattern, name) !== undefined);
    for (const [, table] of patterns.sort(([a], [b]) => a.length - b.length)) scope = { table, outer: scope };
    if (target.variables) scope = { table: target.variables, outer: scope };
    const node: BuildNode = { target, scope, path, time: isPhony ? undefined : timeOf(fs, path) };
    this.#nodes.set(target, node);
    if (this.flags.oldFile.includes(name)) return Object.assign(node, { state: 'done', time: -Infinity });
    if (this.flags.newFile.includes(name)) node.time = Infinity;
    for (const part of target.parts ?? [target]) {
      if (part !== target) this.#nodes.set(part, { ...node, target: part, isPart: true });
      for (const one of part.prerequisites.splice(0)) {
        const before = one.deferred ? part.prerequisites.map((earlier) => earlier.name) : [];
        if (!one.deferred) part.prerequisites.push(one);
        else
          part.prerequisites.push(
            ...prerequisitesOf(fs, yield* make.expand(one.name, automaticScope(scope, name, part.stem ?? '', before))),
          );
      }
      if (!part.recipe && !isPhony) yield* applyPatternRule(make, part, scope);
    }
    if (!target.hasRule && !isPhony) target.recipe ??= rules.targets.get('.DEFAULT')?.recipe;
    return node;
  }

  #isIntermediate({ name, chained }: MakeTarget): boolean {
    const { rules } = this.#make;
    return (
      !rules.lists('.PHONY', name) && (chained || rules.lists('.INTERMEDIATE', name) || rules.lists('.SECONDARY', name))
    );
  }

  #isPrecious({ name, pattern }: MakeTarget): boolean {
    return this.#make.rules.lists('.PRECIOUS', name) || this.#make.rules.lists('.PRECIOUS', pattern);
  }

  #fail(status: number): 'failed' {
    if (this.quiet) return 'failed';
    this.status = Math.max(this.status, status);
    this.#halted ||= !this.flags.keepGoing;
    return 'failed';
  }

  *#update(node: BuildNode, parent?: BuildNode): Task<BuildResult> {
    if (node.state === 'done' || node.state === 'failed') return node.state;
    if (node.state === 'running' || node.walk === this.#walk) return 'pending';
    node.state = 'visiting';
    const result = yield* this.#make.nest(this.#consider(node, parent));
    node.walk = this.#walk;
    if (node.state === 'visiting') node.state = result;
    // A target that failed while an optional makefile was remade is tried again if something else needs it.
    if (result === 'failed' && this.quiet) node.state = undefined;
    return result;
  }

  /**
   * Updates the prerequisites, and says whether any is newer than `time`. Unless `all` is set, a missing intermediate
   * file is not made: its own prerequisites are checked instead.
   */
  *#check(node: BuildNode, time: number, all: boolean): Task<{ result: BuildResult; stale: boolean }> {
    const { target } = node;
    let result: BuildResult = 'done';
    let stale = false;
    for (const prerequisite of target.prerequisites) {
      const child = yield* this.#nodeOf(this.#make.rules.target(prerequisite.name), node.scope);
      if (child.state === 'visiting') {
        this.#proc.warn(`Circular ${target.name} <- ${prerequisite.name} dependency dropped.`);
        target.prerequisites = target.prerequisites.filter((one) => one !== prerequisite);
        continue;
      }
      const isSkipped = !all && !child.state && child.time === undefined && this.#isIntermediate(child.target);
      const own = isSkipped
        ? yield* this.#make.nest(this.#check(child, time, false))
        : { result: yield* this.#update(child, node), stale: (child.time ?? Infinity) > time };
      stale ||= own.stale && !prerequisite.orderOnly;
      if (own.result !== 'done' && result !== 'pending') result = own.result;
      if (this.#halted) return { result: 'failed', stale };
    }
    return { result, stale };
  }

  *#consider(node: BuildNode, parent: BuildNode | undefined): Task<BuildResult> {
    const { target, time } = node;
    const { flags } = this;
    if (target.parts) {
      for (const part of target.parts) {
        const partNode = yield* this.#nodeOf(part, node.scope);
        const result = yield* this.#update(partNode, parent);
        if (result !== 'done') return result;
        if (partNode.time !== time) node.time = partNode.time;
      }
      return 'done';
    }
    const checked = yield* this.#check(node, time ?? -Infinity, time === undefined);
    const isDue =
      checked.stale || time === undefined || flags.alwaysMake || (node.isPart && target.prerequisites.length === 0);
    const { result } = checked.result === 'done' && isDue ? yield* this.#check(node, 0, true) : checked;
    if (result === 'failed' && !parent && !this.#halted && !this.quiet && !flags.dryRun && !flags.question) {
      this.#proc.warn(`Target '${target.name}' not remade because of errors.`);
    }
    if (result !== 'done' || !isDue) return result;
    if (target.recipe) return yield* this.#remake(node);
    if (time !== undefined || target.hasRule || this.#make.rules.lists('.PHONY', target.name)) return 'done';
    const needed = parent ? `, needed by '${parent.target.name}'` : '';
    if (!this.quiet)
      this.#proc.warn(`*** No rule to make target '${target.name}'${needed}.${flags.keepGoing ? '' : '  Stop.'}`);
    return this.#fail(2);
  }

  *#scopeOfRecipe({ target, scope, time }: BuildNode): Task<VariableScope> {
    const { rules } = this.#make;
    const [all, newer, orderOnly]: string[][] = [[], [], []];
    for (const prerequisite of target.prerequisites) {
      const child = yield* this.#nodeOf(rules.target(prerequisite.name), scope);
      (prerequisite.orderOnly ? orderOnly : all).push(child.path);
      if (!prerequisite.orderOnly && (this.flags.alwaysMake || (child.time ?? Infinity) > (time ?? -Infinity)))
        newer.push(child.path);
    }
    const suffix = rules.suffixes.find((one) => target.name.endsWith(one));
    return automaticScope(
      scope,
      target.name,
      target.stem ?? (suffix ? target.name.slice(0, -suffix.length) : ''),
      all,
      newer,
      orderOnly,
    );
  }

  *#remake(node: BuildNode): Task<BuildResult> {
    const make = this.#make;
    const proc = this.#proc;
    const { flags, quiet } = this;
    const { target } = node;
    const { name } = target;
    yield* this.#waitUntil(this.#slots - 1);
    if (this.#halted) return 'failed';
    const scope = yield* this.#scopeOfRecipe(node);
    const commands = yield* expandRecipe(make, name, target.recipe ?? [], scope);
    const job = { name, commands, quiet, shell: yield* make.shell(scope), env: yield* make.environment(scope) };
    const made = [node];
    for (const other of target.group ?? [])
      if (other !== name) made.push(yield* this.#nodeOf(make.rules.target(other), node.scope));
    if (commands.length > 0) this.started++;
    if (
      node.time === undefined &&
      this.#isIntermediate(target) &&
      !this.#isPrecious(target) &&
      !make.rules.covers('.SECONDARY', name)
    )
      this.#temporary.push(name);
    if (flags.touch && !make.rules.lists('.PHONY', name) && !commands.every(({ recursive }) => recursive)) {
      if (!flags.silent) proc.stdout.print(`touch ${name}\n`);
      if (!flags.dryRun && !proc.fs.find(name)) proc.fs.writeFile(name, '');
      else if (!flags.dryRun) proc.fs.utimes(name, undefined, proc.fs.tree.now());
    }
    for (const one of made) Object.assign(one, { state: 'running', path: one.target.name });
    const before = timeOf(proc.fs, name);
    const removesOnError = make.rules.declares('.DELETE_ON_ERROR');
    const mayRemove = !this.#isPrecious(target) && !make.rules.lists('.PHONY', name);
    const child = proc.fork(function* (runner) {
      let status: number | undefined;
      try {
        status = yield* runCommands(runner, flags, job);
        return status;
      } finally {
        // A half-written target would count as up to date. Without a status, a signal has ended the recipe.
        const isSpoiled = status === undefined || (status !== 0 && removesOnError);
        if (isSpoiled && mayRemove && timeOf(runner.fs, name) !== before && runner.fs.find(name)?.type === 'file') {
          runner.fs.unlink(name);
          runner.warn(`*** Deleting file '${name}'`);
        }
      }
    });
    this.#running.set(child, made);
    if (this.#slots > 1) return 'pending';
    yield* this.#waitUntil(0);
    return node.state === 'done' ? 'done' : 'failed';
  }

  /** Waits until at most `count` recipes run. */
  *#waitUntil(count: number): Task {
    const { dryRun, question } = this.flags;
    for (;;) {
      for (const [child, made] of this.#running) {
        if (child.status === undefined) continue;
        this.#running.delete(child);
        for (const node of made) {
          node.state = child.status === 0 ? 'done' : this.#fail(Math.min(child.status, 2));
          const isUnseen = dryRun || question || this.#make.rules.lists('.PHONY', node.path);
          node.time = isUnseen ? undefined : timeOf(this.#proc.fs, node.path);
        }
      }
      if (this.#running.size <= count) return;
      for (const child of this.#running.keys()) child.changed.add(this.#proc);
      yield PARK;
    }
  }
}
