import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FileChange } from 'tabshell';
import { Icon } from '../common/Icon.tsx';
import { shortPath } from './entries.ts';

const CHANGES_SHOWN = 10;
const PATCH_LINES_SHOWN = 300;
const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted' };

function Change({
  change: { path, kind, type, patch = '' },
  opensUpTo,
}: {
  change: FileChange;
  /** A patch with fewer lines than this starts open. */
  opensUpTo: number;
}): JSX.Element {
  const [shown, setShown] = useState(PATCH_LINES_SHOWN);
  const lines = patch
    .replace(/^--- .*\n\+\+\+ .*\n/, '')
    .trimEnd()
    .split('\n');
  return (
    <details class="change" open={patch !== '' && lines.length < opensUpTo}>
      <summary>
        <Icon name="chevron" />
        <span class="path">{shortPath(path) + (type === 'directory' ? '/' : '')}</span>
        <span class={`tag ${kind}`}>{kind}</span>
      </summary>
      <pre class="patch">
        {lines.slice(0, shown).map((line, index) => (
          <span key={index} class={LINE_CLASSES[line[0]]}>{`${line}\n`}</span>
        ))}
      </pre>
      {lines.length > shown && (
        <button type="button" class="quiet" onClick={() => setShown(Infinity)}>
          Show {lines.length - shown} more lines
        </button>
      )}
    </details>
  );
}

/** `inFull` opens every patch, however long. */
export function Changes({ changes, inFull }: { changes: readonly FileChange[]; inFull?: boolean }): JSX.Element {
  const [shown, setShown] = useState(CHANGES_SHOWN);
  const usuallyOpensUpTo = changes.length <= 2 ? 30 : 0;
  const opensUpTo = inFull ? Infinity : usuallyOpensUpTo;
  return (
    <>
      {changes.slice(0, shown).map((change) => (
        <Change key={change.path} change={change} opensUpTo={opensUpTo} />
      ))}
      {changes.length > shown && (
        <p class="more">
          <button type="button" class="quiet" onClick={() => setShown(shown + 100)}>
            and {changes.length - shown} more files
          </button>
        </p>
      )}
    </>
  );
}
