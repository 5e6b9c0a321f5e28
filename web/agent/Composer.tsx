import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from '../common/Icon.tsx';
import { useValue } from '../common/state.ts';
import type { Chat } from './chat.ts';

export function Composer({ chat }: { chat: Chat }): JSX.Element {
  const running = useValue(chat.running);
  const [text, setText] = useState('');
  const submit = (event: Event): void => {
    event.preventDefault();
    if (running || text.trim() === '') return;
    void chat.send(text.trim());
    setText('');
  };
  // The button changes its meaning after the first click of a double click.
  const click = (event: MouseEvent): void => {
    if (event.detail > 1) return;
    if (running) chat.stop();
    else submit(event);
  };
  return (
    <form class="composer" onSubmit={submit}>
      <textarea
        aria-label="Message to the agent"
        placeholder="Give the agent a task…"
        rows={2}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && submit(event)}
      />
      <button type="button" class="primary" disabled={!running && text.trim() === ''} onClick={click}>
        <Icon name={running ? 'stop' : 'send'} />
        {running ? 'Stop' : 'Send'}
      </button>
    </form>
  );
}
