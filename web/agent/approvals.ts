import type { ApprovalRequest } from 'tabshell/tools';
import { State } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';

export interface Approval {
  readonly request: ApprovalRequest;
  /** The page's agent, or the browser's own through WebMCP. */
  readonly asker: 'agent' | 'browser';
  answer(allowed: boolean): void;
}

const waiting = new WeakMap<Workspace, State<readonly Approval[]>>();

/** The calls that wait for the person's answer. */
export function approvalsOf(workspace: Workspace): State<readonly Approval[]> {
  const approvals = waiting.get(workspace) ?? new State<readonly Approval[]>([]);
  waiting.set(workspace, approvals);
  return approvals;
}

/** Asks the person, if the settings say so. A call that is stopped meanwhile is refused. */
export function approve(
  workspace: Workspace,
  asker: Approval['asker'],
  request: ApprovalRequest,
): boolean | Promise<boolean> {
  if (!workspace.settings.value.approval) return true;
  const approvals = approvalsOf(workspace);
  const { signal } = request;
  return new Promise((resolve) => {
    const refuse = (): void => answer(false);
    const answer = (allowed: boolean): void => {
      signal?.removeEventListener('abort', refuse);
      approvals.set(approvals.value.filter((one) => one.answer !== answer));
      resolve(allowed);
    };
    approvals.set([...approvals.value, { request, asker, answer }]);
    signal?.addEventListener('abort', refuse);
    if (signal?.aborted) refuse();
  });
}
