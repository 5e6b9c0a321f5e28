import { expose, type TransferHandler, transferHandlers } from 'comlink';
import { render } from 'preact';
import { createSandbox } from 'tabshell';
import { fetchOver } from '../common/port-fetch.ts';
import { Workspace } from '../common/workspace.ts';
import { watchForUpdates } from '../offline/updates.ts';
import { filesOf, settingsOf, themeOf } from './attributes.ts';
import { CONNECT, READY, type WidgetApi, type WidgetConfig } from './protocol.ts';
import { Widget } from './Widget.tsx';

const UPDATED =
  'This shell has been updated, so some programs cannot load. Copy what you want to keep, and reload the page.';

/** comlink passes on only an error's name, message and stack. This adds its own fields, such as `code`. */
function keepErrorFields(): void {
  type Thrown = { value: unknown };
  const plain = transferHandlers.get('throw') as TransferHandler<Thrown, { isError: boolean; value: object }>;
  const serialize: typeof plain.serialize = (thrown) => {
    const [sent, transfers] = plain.serialize(thrown);
    return [sent.isError ? { ...sent, value: { ...(thrown.value as Error), ...sent.value } } : sent, transfers];
  };
  transferHandlers.set('throw', { ...plain, serialize } as TransferHandler<unknown, unknown>);
}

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

/** A widget has a sandbox in memory and settings of its own. It never opens the playground's saved work or key. */
async function open(root: HTMLElement, config: WidgetConfig, fetchPort: MessagePort | undefined): Promise<Workspace> {
  const settings = settingsOf(config, fetchPort !== undefined);
  const sandbox = await createSandbox({ files: filesOf(config) });
  window.tabshell = { sandbox };
  const workspace = new Workspace(sandbox, settings, {
    hasModel: settings.provider !== 'scripted',
    fetch: fetchPort && fetchOver(fetchPort),
    instructions: config.instructions,
  });
  watchForUpdates(workspace, { text: UPDATED });
  const show = (task?: string): void =>
    render(<Widget workspace={workspace} hasAgent={config.mode === 'agent'} task={task} />, root);
  show();
  if (config.command && workspace.terminal) workspace.attempt(workspace.terminal.type(config.command));
  if (settings.provider !== 'tab' || config.mode !== 'agent') show(config.task);
  else
    workspace.attempt(
      import('./tab-model.ts').then(({ obtainTabModel }) => obtainTabModel(workspace)).then(() => show(config.task)),
    );
  return workspace;
}

export async function startWidget(root: HTMLElement): Promise<void> {
  if (parent === window) return void (await open(root, {}, undefined));
  // The sandbox starts after the handshake, so that a failure has a way to the page.
  const port = await shakeHands();
  let workspace: Workspace;
  const api: WidgetApi = {
    async start(config, emit, fetchPort) {
      workspace = await open(root, config, fetchPort);
      workspace.sandbox.on('change', (detail) => emit({ type: 'change', detail }));
    },
    setTheme: (theme) => workspace.change({ theme: themeOf(theme) }),
    exec: (script, options) => workspace.sandbox.exec(script, options),
    async type(command) {
      if (!workspace.terminal) throw new Error('tab-shell: the terminal has not started');
      return workspace.terminal.type(command);
    },
    readFile: (path, encoding) =>
      encoding ? workspace.sandbox.fs.readFile(path, encoding) : workspace.sandbox.fs.readFile(path),
    writeFile: (path, content) => workspace.sandbox.fs.writeFiles([{ path, content }]),
    readdir: (path) => workspace.sandbox.fs.readdir(path),
  };
  keepErrorFields();
  // comlink lets its caller read and set whatever it can reach, so the page gets only messages that call these methods.
  port.addEventListener('message', (event) => {
    const { type, path } = event.data ?? {};
    if (type !== 'APPLY' || path?.length !== 1 || typeof path[0] !== 'string' || !Object.hasOwn(api, path[0]))
      event.stopImmediatePropagation();
  });
  expose(api, port);
}
