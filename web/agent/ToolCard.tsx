import type { ComponentChildren, JSX } from 'preact';
import { Icon } from '../common/Icon.tsx';
import type { Approval } from './approvals.ts';
import { Changes } from './Changes.tsx';
import type { ToolEntry } from './entries.ts';
import { ApprovalQuestion } from './Questions.tsx';

const duration = (ms: number): string =>
  ms < 1000 ? `${Math.max(1, Math.round(ms))} ms` : `${(ms / 1000).toFixed(1)} s`;

/** How the tools' results begin when the person, or the guard, has kept a call from running. */
const DENIED = /^(Exit code: 126\n)?(Refused: |Error: )?the user did not approve/i;
const REFUSED = /^(Exit code: 126\n)?Refused: /;

function statusOf({ exitCode, isInterrupted, output }: ToolEntry): string {
  if (exitCode === undefined) return isInterrupted ? 'interrupted' : 'running';
  if (exitCode === 0) return 'done';
  if (DENIED.test(output)) return 'denied';
  return exitCode === 126 && REFUSED.test(output) ? 'refused' : 'failed';
}

interface Props {
  readonly entry: ToolEntry;
  readonly approval: Approval | undefined;
  readonly onRewind: (() => void) | undefined;
  readonly children?: ComponentChildren;
}

export function ToolCard({ entry, approval, onRewind, children }: Props): JSX.Element {
  const { name, subject, commands, output, exitCode, ms, changes = [] } = entry;
  const status = approval ? 'waiting' : statusOf(entry);
  const byHelper = subject.startsWith('Goal: ') ? commands : commands.slice(1);
  return (
    <article class={`card ${status}`}>
      <header>
        <span class="dot" />
        <strong>{name}</strong>
        <span class="muted">
          {status === 'failed' && name.endsWith('bash') ? `exit ${exitCode}` : status}
          {ms !== undefined && status !== 'denied' && ` · ${duration(ms)}`}
        </span>
        {onRewind && (
          <button type="button" class="quiet" title="Take back this call and all that follows it" onClick={onRewind}>
            <Icon name="rewind" />
            Rewind to here
          </button>
        )}
      </header>
      <pre class="command">{subject}</pre>
      {byHelper.length > 0 && (
        <pre class="helper">
          <span class="muted">The helper ran:</span>
          {byHelper.map((command) => `\n$ ${command}`)}
        </pre>
      )}
      {approval && <ApprovalQuestion approval={approval} subject={subject} />}
      {output && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must be able to do that
        <pre class="output" tabIndex={0}>
          {output.trimEnd()}
        </pre>
      )}
      {children}
      <Changes changes={changes} />
    </article>
  );
}
