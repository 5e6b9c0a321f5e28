import { render } from 'preact';
import { createSandbox, type Sandbox } from 'tabshell';
import { messageOf } from '../common/state.ts';
import { Workspace } from '../common/workspace.ts';
import { NodeRuntime } from './node-runtime.ts';
import { Playground } from './Playground.tsx';
import { SettingsStore } from './settings-store.ts';
import { registerWebMcp } from './web-mcp.ts';

async function openSaved(): Promise<{ sandbox: Sandbox; problem: string | undefined }> {
  try {
    const sandbox = await createSandbox({ persist: 'playground' });
    return { sandbox, problem: sandbox.storage.problem };
  } catch (error) {
    return {
      sandbox: await createSandbox(),
      problem: `${messageOf(error)} It is left as it is, and your work here is not saved.`,
    };
  }
}

export async function startPlayground(root: HTMLElement, isOneFile: boolean): Promise<void> {
  const { sandbox, problem } = await openSaved();
  window.tabshell = { sandbox };
  const settings = new SettingsStore(isOneFile);
  const workspace = new Workspace(sandbox, settings.load());
  settings.keepInStep(workspace.settings);
  if (problem) workspace.notify({ text: problem, offersDownload: true });
  sandbox.on('storage', ({ problem: text }) => workspace.notify({ text, offersDownload: true }));
  render(<Playground workspace={workspace} node={new NodeRuntime(workspace)} isOneFile={isOneFile} />, root);
  workspace.attempt(registerWebMcp(workspace));
  // Without a service worker the page works all the same, only not offline.
  if (import.meta.env.PROD && !isOneFile) navigator.serviceWorker?.register('sw.js').catch(() => {});
}
