import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Icon, IconButton } from '../common/Icon.tsx';
import { useValue } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import { ImageView } from '../files/ImageView.tsx';
import type { Preview } from '../preview/preview.ts';
import { type Approval, approvalsOf } from './approvals.ts';
import { Composer } from './Composer.tsx';
import { Chat } from './chat.ts';
import { type Conversation, titleOf } from './conversations.ts';
import { DEMOS } from './demos/list.ts';
import { type ChatEntry, imagesByEntry } from './entries.ts';
import { ModelActivity, ModelButton, TokensUsed } from './ModelStatusView.tsx';
import { BrowserQuestion, RewindQuestion } from './Questions.tsx';
import { ToolCard } from './ToolCard.tsx';

function Answer({ text, preview }: { text: string; preview: Preview }): JSX.Element {
  const [module, setModule] = useState<typeof import('./Markdown.tsx')>();
  useEffect(() => void import('./Markdown.tsx').then(setModule), []);
  return useMemo(
    () => (module ? <module.Markdown text={text} preview={preview} /> : <p class="markdown">{text}</p>),
    [module, text, preview],
  );
}

interface EntryProps {
  readonly entry: ChatEntry;
  readonly chat: Chat;
  readonly workspace: Workspace;
  readonly images: readonly string[] | undefined;
  /** The plan that is being worked on stays in sight. */
  readonly isPinned: boolean;
}

function EntryView({ entry, chat, workspace, images, isPinned }: EntryProps): JSX.Element {
  switch (entry.kind) {
    case 'answer':
      return (
        <div class="answer">
          <Answer text={entry.text} preview={workspace.preview} />
          {entry.scripted && <span class="tag">scripted</span>}
        </div>
      );
    case 'plan':
      return (
        <ul class={isPinned ? 'plan pinned' : 'plan'} aria-label="Plan">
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
      return (
        <ToolCard entry={entry} approval={approval} onRewind={onRewind}>
          {images?.map((path) => (
            <ImageView key={path} sandbox={workspace.sandbox} path={path} />
          ))}
        </ToolCard>
      );
    }
    default:
      return (
        <p class={`message ${entry.kind}`} role={entry.kind === 'error' ? 'alert' : undefined}>
          {entry.text}
        </p>
      );
  }
}

function Welcome({ chat, programs }: { chat: Chat; programs: readonly string[] }): JSX.Element {
  const demos = DEMOS.filter((demo) => !('needs' in demo) || programs.includes(demo.needs));
  return (
    <div class="welcome">
      <h3>An agent, with bash, in this tab</h3>
      <p class="muted">
        Drop in your own files and give it a task. Or watch a demo: its steps are scripted, but its commands really run.
      </p>
      {demos.map(({ name, title, prompt }) => (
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

/**
 * Keeps `log` scrolled to the end of `content` as that grows, unless the person has scrolled up to read. A message that
 * they have just sent, or a question for them, scrolls to the end in any case.
 */
function useAutoScroll(chat: Chat, sent: ChatEntry | undefined, question: Approval | undefined) {
  const log = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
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
  useLayoutEffect(() => {
    if (sent) log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [sent]);
  useLayoutEffect(() => {
    if (question) log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [question]);
  return { log, content };
}

interface Props {
  readonly workspace: Workspace;
  /** A first message, which is sent as soon as it is given. */
  readonly task?: string;
  onSettings(): void;
}

export function AgentPanel({ workspace, task, onSettings }: Props): JSX.Element {
  const chat = useMemo(() => new Chat(workspace), [workspace]);
  const entries = useValue(chat.entries);
  const running = useValue(chat.running);
  const settings = useValue(workspace.settings);
  const approvals = useValue(approvalsOf(workspace));
  const fromBrowser = approvals.find(({ asker }) => asker === 'browser');
  const rewindQuestion = useValue(chat.rewindQuestion);
  const sent = entries.findLast(({ kind }) => kind === 'user');
  const question = approvals.find(({ asker }) => asker === 'agent');
  const { log, content } = useAutoScroll(chat, sent, question);
  useEffect(() => void (task && chat.send(task)), [chat, task]);
  const images = imagesByEntry(entries, workspace.sandbox.cwd);
  const plan = entries.findLast((entry) => entry.kind === 'plan');
  const pinned = plan?.subtasks.some(({ done }) => !done) ? plan : undefined;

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
          {entries.length === 0 && <Welcome chat={chat} programs={workspace.sandbox.programs} />}
          {entries.map((entry, index) => (
            <EntryView
              key={index}
              entry={entry}
              chat={chat}
              workspace={workspace}
              images={images.get(entry)}
              isPinned={entry === pinned}
            />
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
