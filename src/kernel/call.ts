import type { OpenFile } from './open-file.ts';
import type { Policy } from './policy.ts';
import { ProcessList } from './process-list.ts';
import { SIGKILL } from './signals.ts';

/** The processes that one request from the host started. They share a policy and a limit, and can end together. */
export class Call {
  readonly processes = new ProcessList();
  readonly policy: Policy;
  /** The host's name for whoever made the call. Its processes' changes to files carry it. */
  author: string | undefined;
  /** The reasons for which the policy refused something. */
  readonly refusals = new Set<string>();
  /** The names of programs that were asked for and do not exist. */
  readonly missingPrograms = new Set<string>();
  /** Filters such as `>(tee log)`, whose output belongs to the call although they end just after its script. */
  readonly filters = new ProcessList();
  /** The call's own stderr, for a message that must not get lost in a redirection. */
  errors: OpenFile | undefined;
  /** What /dev/tty opens. */
  terminal: OpenFile | undefined;
  /** Called when the call passes its limit on processes. */
  onRunaway = (): void => this.killAll();

  constructor(policy: Policy = []) {
    this.policy = policy;
  }

  killAll(): void {
    for (const member of this.processes.values()) member.kill(SIGKILL);
  }
}
