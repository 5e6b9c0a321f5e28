import type { Process } from '../../kernel/index.ts';

export interface ShellJob {
  readonly id: number;
  readonly processes: readonly Process[];
  readonly text: () => string;
  readonly pipefail: boolean;
}

/** How many ended jobs keep their status for a later `wait`. */
const REMEMBERED = 4096;

export const isDone = (job: ShellJob): boolean => job.processes.every(({ status }) => status !== undefined);
export const isStopped = (job: ShellJob): boolean =>
  job.processes.some(({ stopped, status }) => stopped && status === undefined);

export function pipelineStatus(statuses: readonly number[], pipefail: boolean): number {
  return (pipefail ? statuses.findLast((status) => status !== 0) : statuses.at(-1)) ?? 0;
}

export const statusOf = (job: ShellJob): number =>
  pipelineStatus(
    job.processes.map(({ status }) => status ?? 0),
    job.pipefail,
  );

export class Jobs {
  /** Oldest first. An ended job stays until it has been waited for or listed. */
  list: readonly ShellJob[] = [];
  /** The parent's jobs, which a subshell can list, as in `$(jobs -p)`, but not wait for. */
  inherited: readonly ShellJob[] = [];
  /** What `wait` can be given by pid: jobs, former jobs and process substitutions. */
  #byPid: Map<number, ShellJob> | undefined;

  get visible(): readonly ShellJob[] {
    return this.list.length > 0 ? this.list : this.inherited;
  }

  get current(): ShellJob | undefined {
    return this.visible.findLast(isStopped) ?? this.visible.at(-1);
  }

  get previous(): ShellJob | undefined {
    const { current } = this;
    return this.visible.findLast((job) => job !== current);
  }

  add(processes: readonly Process[], text: () => string, pipefail: boolean): ShellJob {
    const job = { id: (this.list.at(-1)?.id ?? 0) + 1, processes, text, pipefail };
    this.list = [...(this.list.length < REMEMBERED ? this.list : this.list.filter((one) => !isDone(one))), job];
    this.remember(job);
    return job;
  }

  remember(job: ShellJob): void {
    this.#byPid ??= new Map();
    for (const { pid } of job.processes) this.#byPid.set(pid, job);
    for (const [pid, old] of this.#byPid) {
      if (this.#byPid.size <= REMEMBERED) break;
      if (isDone(old)) this.#byPid.delete(pid);
    }
  }

  byPid(pid: number): ShellJob | undefined {
    return this.#byPid?.get(pid);
  }

  remove(job: ShellJob): void {
    this.list = this.list.filter((one) => one !== job);
  }

  forgetEnded(): void {
    this.list = this.list.filter((job) => !isDone(job));
    for (const [pid, job] of this.#byPid ?? []) if (isDone(job)) this.#byPid?.delete(pid);
  }

  /** Finds the job for `%1`, `%+`, `%-`, `%name` or `%?text`. */
  bySpec(spec: string): ShellJob | undefined {
    const key = spec.replace(/^%/, '');
    if (key === '' || key === '%' || key === '+') return this.current;
    if (key === '-') return this.previous ?? this.current;
    if (/^\d+$/.test(key)) return this.visible.find(({ id }) => id === Number(key));
    return this.visible.findLast(({ text }) =>
      key[0] === '?' ? text().includes(key.slice(1)) : text().startsWith(key),
    );
  }
}
