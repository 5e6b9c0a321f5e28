// Works out the steps that a rebase starts with.

import type { Task } from '../../../kernel/index.ts';
import { mergeBases } from '../history/ancestry.ts';
import { subjectOf } from '../history/message.ts';
import { Pretty } from '../history/pretty.ts';
import { findCommit } from '../history/revisions.ts';
import { commitsBetween, commitsToRepeat } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import { shortName } from '../store/refs.ts';
import { holderOf } from '../work/branches.ts';
import { isEmptyCommit } from './sequence.ts';
import type { RebaseStep } from './steps.ts';
import { folds } from './steps.ts';

export interface PlanSettings {
  readonly upstream: string | undefined;
  readonly tip: string;
  readonly dropsCopies: boolean;
  readonly keepsEmpty: boolean;
  /** With `rebase-cousins`, a side branch that starts outside the range moves too. */
  readonly rebaseMerges: string | undefined;
  readonly autosquash: boolean;
  readonly updateRefs: boolean;
  readonly exec: readonly string[];
}

function pickOf(repo: Repository, commit: Commit): RebaseStep {
  const pretty = new Pretty(repo, {
    format: `format:${repo.config.get('rebase.instructionFormat') || '%s'}`,
    encoding: 'UTF-8',
  });
  const text =
    pretty.format({ commit, parents: commit.parents }) +
    (isEmptyCommit(repo, commit) ? ` ${repo.commentChar} empty` : '');
  return { verb: 'pick', commit: commit.oid, text };
}

/** The step that repeats a merge. Each merged parent gets a label, named after the branch in the merge's subject. */
function mergeStepOf({ oid, parents, message }: Commit, labelFor: (oid: string, wish: string) => string): RebaseStep {
  const subject = subjectOf(message);
  const wish =
    /^Merge pull request .* from (.*)/.exec(subject)?.[1] ?? /^Merge .*?'(.*?)'/.exec(subject)?.[1] ?? subject;
  const labels = parents.slice(1).map((parent) => labelFor(parent, wish));
  return { verb: 'merge', flag: '-C', commit: oid, text: `${labels.join(' ')} # ${subject}` };
}

/**
 * Steps that build each side branch from where it starts, and then merge it. `picked` are the other commits that are
 * kept.
 */
function stepsWithMerges(
  repo: Repository,
  commits: readonly Commit[],
  picked: ReadonlySet<string>,
  { tip, upstream, rebaseMerges }: PlanSettings,
  base: string | undefined,
): RebaseStep[] {
  const inside = new Map(commits.map((commit) => [commit.oid, commit]));
  const labels = new Map(base ? [[base, 'onto']] : []);
  function labelFor(oid: string, wish: string): string {
    if (!labels.has(oid) && !inside.has(oid)) return repo.objects.abbreviate(oid);
    const stem = wish.replace(/[^\p{L}\d]+/gu, '-').replace(/^-/, '') || 'branch';
    const taken = new Set(['onto', ...labels.values()]);
    let name = stem;
    for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
    if (!labels.has(oid)) labels.set(oid, name);
    return labels.get(oid) as string;
  }
  const merges = commits.filter(({ parents }) => parents.length > 1);
  const mergeSteps = new Map(merges.map((merge) => [merge.oid, mergeStepOf(merge, labelFor)]));
  const parents = commits.flatMap((commit) => commit.parents).filter((oid) => inside.has(oid));
  for (const [at, oid] of parents.entries()) if (parents.indexOf(oid) < at) labelFor(oid, 'branch-point');

  /** What a side branch's `reset` step names, given the commit that it starts from. */
  function placeOf(start: string | undefined): string {
    if (!start) return upstream ? '[new root]' : 'onto';
    const isOnto = labels.get(start) === 'onto' || (!inside.has(start) && (rebaseMerges === 'rebase-cousins' || !base));
    return isOnto ? 'onto' : `${labelFor(start, '')} # ${subjectOf(repo.objects.commit(start).message)}`;
  }

  const steps: RebaseStep[] = [{ verb: 'label', text: 'onto' }];
  const done = new Set<string>();
  for (const end of [...merges.flatMap((merge) => merge.parents.slice(1)), tip]) {
    const line: Commit[] = [];
    let start: string | undefined = end;
    for (let commit = inside.get(start); commit && !done.has(commit.oid); commit = inside.get(start ?? '')) {
      line.unshift(commit);
      start = commit.parents[0];
    }
    if (line.length === 0) continue;
    const place = placeOf(start);
    steps.push(
      { verb: '#', text: '' },
      ...(labels.has(end) ? [{ verb: '#', text: `${repo.commentChar} Branch ${labels.get(end)}` }] : []),
      { verb: 'reset', text: place },
    );
    for (const commit of line) {
      const step = mergeSteps.get(commit.oid) ?? (picked.has(commit.oid) && pickOf(repo, commit));
      if (step) steps.push(step);
      if (labels.has(commit.oid)) steps.push({ verb: 'label', text: labels.get(commit.oid) as string });
      done.add(commit.oid);
    }
  }
  return steps;
}

/** Moves each `fixup!`, `amend!` and `squash!` commit to just after the one that it names. */
function* withFoldsInPlace(repo: Repository, steps: readonly RebaseStep[]): Task<RebaseStep[]> {
  const subjectAt = ({ commit }: RebaseStep): string => (commit ? subjectOf(repo.objects.commit(commit).message) : '');
  const groups: RebaseStep[][] = [];
  for (const step of steps) {
    const [, kind, name] =
      /^(fixup|amend|squash)! \s*(?:(?:fixup|amend|squash)! \s*)*(.+)/.exec(
        step.verb === 'pick' ? subjectAt(step) : '',
      ) ?? [];
    const named = name && !name.includes(' ') ? yield* findCommit(repo, name) : undefined;
    const tests = [
      (one: RebaseStep) => subjectAt(one) === name,
      (one: RebaseStep) => !!named && one.commit === named,
      (one: RebaseStep) => subjectAt(one).startsWith(name),
    ];
    const target = name ? tests.map((test) => groups.find((group) => group.some(test))).find(Boolean) : undefined;
    if (target)
      target.push({ ...step, verb: kind === 'squash' ? kind : 'fixup', flag: kind === 'amend' ? '-C' : undefined });
    else groups.push([step]);
  }
  return groups.flat();
}

/** The other branches at a commit, which `--update-refs` takes along. */
function refStepsFor(repo: Repository, commit: string | undefined): RebaseStep[] {
  const refs = [...repo.refs.list('refs/heads/')]
    .filter(([ref, oid]) => oid === commit && shortName(ref) !== repo.branch)
    .reverse();
  return refs.flatMap(([ref]) => {
    const holder = holderOf(repo, shortName(ref));
    return [
      holder
        ? { verb: '#', text: `${repo.commentChar} Ref ${ref} checked out at '${holder.root}'` }
        : { verb: 'update-ref', text: ref },
      { verb: '#', text: '' },
    ];
  });
}

export function* planSteps(repo: Repository, planning: PlanSettings): Task<RebaseStep[]> {
  const { upstream, tip } = planning;
  const picked: Commit[] = [];
  for (const { commit, isCopied } of yield* commitsToRepeat(repo, upstream, tip)) {
    if (isCopied && planning.dropsCopies)
      repo.tell(`warning: skipped previously applied commit ${repo.objects.abbreviate(commit.oid)}`);
    else if (planning.keepsEmpty || !isEmptyCommit(repo, commit)) picked.push(commit);
  }
  let steps = picked.map((commit) => pickOf(repo, commit));
  if (planning.rebaseMerges) {
    const [base] = upstream ? yield* mergeBases(repo.objects, [upstream], [tip]) : [];
    const commits = yield* commitsBetween(repo, upstream, tip, '--topo-order', '--reverse');
    steps = stepsWithMerges(repo, commits, new Set(picked.map(({ oid }) => oid)), planning, base);
  }
  if (planning.updateRefs) steps = steps.flatMap((step) => [step, ...refStepsFor(repo, step.commit)]);
  if (planning.autosquash) steps = yield* withFoldsInPlace(repo, steps);
  const commands = planning.exec.map((text) => ({ verb: 'exec', text }));
  steps = steps.flatMap((step, at, all) => (step.commit && !folds(all[at + 1]) ? [step, ...commands] : step));
  return steps.length > 0 ? steps : [{ verb: 'noop', text: '' }];
}
