import type { JSX } from 'preact';
import type { FileChange } from 'tabshell';
import { Icon } from '../common/Icon.tsx';
import type { ToolEntry } from './entries.ts';

const CHANGES_SHOWN = 10;
const PATCH_LINES_SHOWN = 300;
const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted' };

const duration = (ms: number): string =>
  ms < 1000 ? `${Math.max(1, Math.round(ms))} ms` : `${(ms / 1000).toFixed(1)} s`;

function Change({ change: { path, kind, patch = '' }, open }: { change: FileChange; open: boolean }): JSX.Element {
  const lines = patch
    .replace(/^--- .*\n\+\+\+ .*\n/, '')
    .trimEnd()
    .split('\n');
  return (
    <details class="change" open={open && patch !== '' && lines.length < 30}>
      <summary>
        <Icon name="chevron" />
        <span class="path">{path.replace(/^\/workspace\//, '')}</span>
        <span class={`tag ${kind}`}>{kind}</span>
      </summary>
      <pre class="patch">
        {lines.slice(0, PATCH_LINES_SHOWN).map((line, index) => (
          <span key={index} class={LINE_CLASSES[line[0]]}>{`${line}\n`}</span>
        ))}
        {lines.length > PATCH_LINES_SHOWN && <span class="muted">{lines.length - PATCH_LINES_SHOWN} more lines</span>}
      </pre>
    </details>
  );
}

interface Props {
  readonly entry: ToolEntry;
  readonly approval: { readonly command: string; answer(allowed: boolean): void } | undefined;
  readonly onRewind: (() => void) | undefined;
}

export function ToolCard({ entry, approval, onRewind }: Props): JSX.Element {
  const { name, subject, commands, output, exitCode, ms, changes = [] } = entry;
  const status = approval ? 'waiting' : exitCode === undefined ? 'running' : exitCode === 0 ? 'done' : 'failed';
  const byHelper = subject.startsWith('Goal: ') ? commands : commands.slice(1);
  return (
    <article class={`card ${status}`}>
      <header>
        <span class="dot" />
        <strong>{name}</strong>
        <span class="muted">
          {status === 'failed' && name.endsWith('bash') ? `exit ${exitCode}` : status}
          {ms !== undefined && ` · ${duration(ms)}`}
        </span>
        {onRewind && (
          <button
            type="button"
            class="quiet"
            title="Put the files and the conversation back to before this call"
            onClick={onRewind}
          >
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
      {approval && (
        <div class="approval">
          {approval.command === subject ? <span>Run this command?</span> : <pre>Run {approval.command}?</pre>}
          <button type="button" onClick={() => approval.answer(false)}>
            Deny
          </button>
          <button type="button" class="primary" onClick={() => approval.answer(true)}>
            Allow
          </button>
        </div>
      )}
      {output && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must be able to do that
        <pre class="output" tabIndex={0}>
          {output.trimEnd()}
        </pre>
      )}
      {changes.slice(0, CHANGES_SHOWN).map((change) => (
        <Change key={change.path} change={change} open={changes.length <= 2} />
      ))}
      {changes.length > CHANGES_SHOWN && <p class="more muted">and {changes.length - CHANGES_SHOWN} more files</p>}
    </article>
  );
}
