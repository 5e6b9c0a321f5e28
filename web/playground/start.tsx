import { render } from 'preact';
import { createSandbox, type Sandbox } from 'tabshell';
import { messageOf } from '../common/state.ts';
import { Workspace } from '../common/workspace.ts';
import { Editors } from '../files/editors.ts';
import { clearCutImports } from '../files/import.ts';
import { OfflineCopy } from '../offline/offline-copy.ts';
import { offerRefusedUrls } from './network-offers.ts';
import { NodeRuntime } from './node-runtime.ts';
import { OtherTab } from './other-tab.ts';
import { Playground } from './Playground.tsx';
import { Saving } from './saving.ts';
import { SettingsStore } from './settings-store.ts';
import { registerWebMcp } from './web-mcp.ts';

async function openSaved(): Promise<{ sandbox: Sandbox; problem?: string }> {
  try {
    return { sandbox: await createSandbox({ persist: 'playground' }) };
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
  const editors = new Editors(workspace);
  const saving = new Saving(workspace, editors, problem);
  const otherTab = new OtherTab(workspace);
  const node = new NodeRuntime(workspace);
  offerRefusedUrls(workspace);
  const offline = isOneFile ? undefined : new OfflineCopy(workspace);
  // In a second tab, what looks left over may be the first tab's running import.
  if (sandbox.storage.saving) workspace.attempt(clearCutImports(workspace));
  render(<Playground {...{ workspace, editors, saving, otherTab, node, offline, isOneFile }} />, root);
  workspace.attempt(registerWebMcp(workspace));
}
