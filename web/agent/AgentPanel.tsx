import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Icon, IconButton } from '../common/Icon.tsx';
import { useValue } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import { approvalsOf } from './approvals.ts';
import { Composer } from './Composer.tsx';
import { Chat } from './chat.ts';
import { type Conversation, titleOf } from './conversations.ts';
import { DEMOS } from './demos/list.ts';
import type { Entry } from './entries.ts';
import { ModelActivity, ModelButton, TokensUsed } from './ModelStatusView.tsx';
import { BrowserQuestion, RewindQuestion } from './Questions.tsx';
import { ToolCard } from './ToolCard.tsx';

function Answer({ text }: { text: string }): JSX.Element {
  const [module, setModule] = useState<typeof import('./Markdown.tsx')>();
  useEffect(() => void import('./Markdown.tsx').then(setModule), []);
  return useMemo(
    () => <div class="markdown">{module ? <module.Markdown text={text} /> : <p>{text}</p>}</div>,
    [module, text],
  );
}

function EntryView({ entry, chat, workspace }: { entry: Entry; chat: Chat; workspace: Workspace }): JSX.Element {
  switch (entry.kind) {
    case 'answer':
      return (
        <div class="answer">
          <Answer text={entry.text} />
          {entry.scripted && <span class="tag">scripted</span>}
        </div>
      );
    case 'plan':
      return (
        <ul class="plan" aria-label="Plan">
          {entry.subtasks.map(({ title, done }) => (
            <li key={title} class={done ? 'done' : ''}>
              <span class="box" role="img" aria-label={done ? 'Done' : 'To do'}>
                {done && <Icon name="check" />}
              </span>
              {title}
            </li>
          ))}
        </ul>
      );
    case 'tool': {
      const onRewind = chat.canRewind(entry) ? () => workspace.attempt(chat.rewind(entry.id)) : undefined;
      const isRunning = entry.exitCode === undefined && !entry.isInterrupted;
      const approval = approvalsOf(workspace).value.find(({ asker }) => isRunning && asker === 'agent');
      return <ToolCard entry={entry} approval={approval} onRewind={onRewind} />;
    }
    default:
      return (
        <p class={`message ${entry.kind}`} role={entry.kind === 'error' ? 'alert' : undefined}>
          {entry.text}
        </p>
      );
  }
}

function Welcome({ chat }: { chat: Chat }): JSX.Element {
  return (
    <div class="welcome">
      <h3>An agent, with bash, in this tab</h3>
      <p class="muted">
        Drop in your own files and give it a task. Or watch a demo: its steps are scripted, but its commands really run.
      </p>
      {DEMOS.map(({ name, title, prompt }) => (
        <button key={name} type="button" onClick={() => chat.send(prompt, name)}>
          <strong>{title}</strong>
          <span class="tag">scripted</span>
          <small>{prompt}</small>
        </button>
      ))}
    </div>
  );
}

function EarlierConversations({ chat, workspace }: { chat: Chat; workspace: Workspace }): JSX.Element | null {
  const earlier = useValue(chat.conversations.earlier);
  const remove = (conversation: Conversation): void => {
    if (confirm(`Delete the conversation "${titleOf(conversation)}" for good?`))
      workspace.attempt(chat.conversations.remove(conversation));
  };
  return earlier.length === 0 ? null : (
    <nav class="earlier" aria-label="Earlier conversations">
      <p class="muted">Go back to an earlier conversation</p>
      {earlier.map((conversation, index) => (
        <div key={index}>
          <button type="button" class="quiet" onClick={() => workspace.attempt(chat.switchTo(conversation))}>
            {titleOf(conversation)}
          </button>
          <IconButton icon="close" label="Delete this conversation" onClick={() => remove(conversation)} />
        </div>
      ))}
    </nav>
  );
}

export function AgentPanel({ workspace, onSettings }: { workspace: Workspace; onSettings(): void }): JSX.Element {
  const chat = useMemo(() => new Chat(workspace), [workspace]);
  const entries = useValue(chat.entries);
  const running = useValue(chat.running);
  const settings = useValue(workspace.settings);
  const fromBrowser = useValue(approvalsOf(workspace)).find(({ asker }) => asker === 'browser');
  const rewindQuestion = useValue(chat.rewindQuestion);
  const log = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // Follows the conversation as it grows, unless the person has scrolled up to read.
    const scroller = log.current as HTMLDivElement;
    let height = 0;
    const observer = new ResizeObserver(() => {
      if (scroller.scrollTop + scroller.clientHeight >= height - 80 && chat.entries.value.length > 0)
        scroller.scrollTop = scroller.scrollHeight;
      height = scroller.scrollHeight;
    });
    observer.observe(content.current as HTMLDivElement);
    return () => observer.disconnect();
  }, [chat]);

  return (
    <section class="panel agent-panel" aria-label="Agent">
      <header>
        <h2>Agent</h2>
        <ModelButton settings={settings} onClick={onSettings} />
        {entries.length > 0 && !running && (
          <IconButton icon="plus" label="New conversation" onClick={() => workspace.attempt(chat.switchTo())} />
        )}
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must be able to do that */}
      <div class="scrolls" ref={log} role="log" aria-label="Conversation" tabIndex={0}>
        <div class="conversation" ref={content}>
          {entries.length === 0 && <EarlierConversations chat={chat} workspace={workspace} />}
          {entries.length === 0 && <Welcome chat={chat} />}
          {entries.map((entry, index) => (
            <EntryView key={index} entry={entry} chat={chat} workspace={workspace} />
          ))}
          {chat.canUndoRewind && (
            <button type="button" class="undo-rewind" onClick={() => workspace.attempt(chat.undoRewind())}>
              Undo the rewind
            </button>
          )}
          {running && <ModelActivity status={chat.status} />}
        </div>
      </div>
      <TokensUsed status={chat.status} />
      <Composer chat={chat} />
      {rewindQuestion && <RewindQuestion {...rewindQuestion} />}
      {fromBrowser && <BrowserQuestion key={fromBrowser} approval={fromBrowser} />}
    </section>
  );
}
