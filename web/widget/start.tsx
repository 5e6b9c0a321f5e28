import { expose } from 'comlink';
import { type JSX, render } from 'preact';
import { useState } from 'preact/hooks';
import { createSandbox } from 'tabshell';
import { AgentPanel } from '../agent/AgentPanel.tsx';
import { Notices } from '../common/Notices.tsx';
import { SettingsDialog } from '../common/SettingsDialog.tsx';
import { DEFAULT_SETTINGS, type Theme } from '../common/settings.ts';
import { useValue } from '../common/state.ts';
import { TerminalView } from '../common/TerminalView.tsx';
import { Workspace } from '../common/workspace.ts';
import { DropZone } from '../files/DropZone.tsx';
import { CONNECT, READY, type WidgetApi } from './protocol.ts';

function Widget({ workspace, hasAgent }: { workspace: Workspace; hasAgent: boolean }): JSX.Element {
  const [showsSettings, setShowsSettings] = useState(false);
  const loading = useValue(workspace.loading);
  return (
    <div class="widget">
      <Notices workspace={workspace} />
      <main>
        {hasAgent && <AgentPanel workspace={workspace} onSettings={() => setShowsSettings(true)} />}
        <section class="panel terminal-panel" aria-label="Terminal">
          <TerminalView workspace={workspace} />
        </section>
      </main>
      {loading && <span class="badge busy">{loading}</span>}
      {showsSettings && (
        <SettingsDialog workspace={workspace} isFullSite={false} onClose={() => setShowsSettings(false)} />
      )}
      <DropZone workspace={workspace} />
    </div>
  );
}

const themeOf = (name: string | null): Theme => (name === 'light' || name === 'dark' ? name : 'auto');

/** Takes one port, from the parent, where that has the origin which the frame's address names. */
function shakeHands(): Promise<MessagePort> {
  const expected = decodeURIComponent(location.hash.slice(1));
  return new Promise((resolve) => {
    addEventListener('message', function listen({ source, origin, data, ports }) {
      if (source !== parent || origin !== expected || data !== CONNECT || !ports[0]) return;
      removeEventListener('message', listen);
      resolve(ports[0]);
    });
    parent.postMessage(READY, /^https?:/.test(expected) ? expected : '*');
  });
}

/** A widget has a sandbox in memory and default settings. It never opens the playground's saved work or key. */
export async function startWidget(root: HTMLElement): Promise<void> {
  const [sandbox, port] = await Promise.all([createSandbox(), parent === window ? undefined : shakeHands()]);
  window.tabshell = { sandbox };
  const workspace = new Workspace(sandbox, { ...DEFAULT_SETTINGS, webContainer: false });
  const api: WidgetApi = {
    async start({ mode, theme, files, command }, emit) {
      await sandbox.fs.writeFiles(Object.entries(files).map(([path, content]) => ({ path, content })));
      sandbox.on('change', (detail) => emit({ type: 'change', detail }));
      api.setTheme(theme);
      render(<Widget workspace={workspace} hasAgent={mode === 'agent'} />, root);
      if (command) workspace.attempt(api.type(command));
    },
    setTheme: (theme) => workspace.change({ theme: themeOf(theme) }),
    exec: (script, options) => sandbox.exec(script, options),
    async type(command) {
      if (!workspace.terminal) throw new Error('tab-shell: the terminal has not started');
      return workspace.terminal.type(command);
    },
    readFile: (path, encoding) => (encoding ? sandbox.fs.readFile(path, encoding) : sandbox.fs.readFile(path)),
    writeFile: (path, content) => sandbox.fs.writeFiles([{ path, content }]),
    readdir: (path) => sandbox.fs.readdir(path),
  };
  if (!port) return api.start({ mode: null, theme: null, files: {}, command: null }, () => {});
  // comlink lets its caller read and set whatever it can reach, so the page gets only messages that call these methods.
  port.addEventListener('message', (event) => {
    const { type, path } = event.data ?? {};
    if (type !== 'APPLY' || path?.length !== 1 || typeof path[0] !== 'string' || !Object.hasOwn(api, path[0]))
      event.stopImmediatePropagation();
  });
  expose(api, port);
}
