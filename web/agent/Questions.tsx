// What the page asks before something changes: a call's approval, and a rewind.
import { type ComponentChildren, createPortal, type JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { FileChange, UndoResult } from 'tabshell';
import type { Approval } from './approvals.ts';
import { Changes } from './Changes.tsx';
import { describeKept } from './entries.ts';

/** With approval on, what a call will do: its patch, or its command unless `subject` already shows that. */
export function ApprovalQuestion({ approval, subject }: { approval: Approval; subject?: string }): JSX.Element {
  const { command, changes } = approval.request;
  return (
    <>
      {changes && <Changes changes={changes} inFull />}
      <div class="approval">
        {changes || command === subject ? (
          <span>{changes ? 'Make this change?' : 'Run this command?'}</span>
        ) : (
          <pre>Run {command}?</pre>
        )}
        <button type="button" onClick={() => approval.answer(false)}>
          Deny
        </button>
        <button type="button" class="primary" onClick={() => approval.answer(true)}>
          Allow
        </button>
      </div>
    </>
  );
}

interface ModalProps {
  readonly title: string;
  readonly children: ComponentChildren;
  onCancel(): void;
}

function Modal({ title, children, onCancel }: ModalProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  // On a narrow screen the agent's panel may be hidden, and a dialog inside it would be too.
  return createPortal(
    <dialog ref={dialog} class="question" aria-label={title} onClose={onCancel}>
      <header>
        <h2>{title}</h2>
      </header>
      {children}
    </dialog>,
    document.body,
  );
}

/** The browser's own agent has no card in the conversation. */
export const BrowserQuestion = ({ approval }: { approval: Approval }): JSX.Element => (
  <Modal title="The browser's agent asks" onCancel={() => approval.answer(false)}>
    <ApprovalQuestion approval={approval} />
  </Modal>
);

export function RewindQuestion({
  preview: { changes, kept },
  answer,
}: {
  preview: UndoResult<FileChange>;
  answer(confirmed: boolean): void;
}): JSX.Element {
  return (
    <Modal title="Rewind to before this call?" onCancel={() => answer(false)}>
      <div class="dialog-body">
        <p>
          This call and all that follows it leave the conversation, and their jobs end.{' '}
          {changes.length > 0 ? 'These files change:' : 'No file changes.'}
        </p>
        {changes.length > 0 && (
          <div class="card">
            <Changes changes={changes} />
          </div>
        )}
        {kept.length > 0 && <p>{describeKept(kept)}</p>}
        <p class="muted">You can undo the rewind until your next message.</p>
      </div>
      <footer>
        <button type="button" onClick={() => answer(false)}>
          Cancel
        </button>
        <button type="button" class="primary" onClick={() => answer(true)}>
          Rewind
        </button>
      </footer>
    </Modal>
  );
}
