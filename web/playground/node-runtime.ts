import { attachWebContainer, type WebContainerRuntime } from 'tabshell/webcontainer';
import { State } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';

export interface RuntimeStatus {
  readonly label: string;
  readonly detail: string;
}

const local = (detail: string): RuntimeStatus => ({ label: 'node: local', detail });

function statusOf({ state, cause }: WebContainerRuntime): RuntimeStatus {
  if (state === 'unavailable') return local(`WebContainer is not available: ${cause}`);
  if (!crossOriginIsolated) return local('WebContainer needs a cross-origin isolated page, which this is not.');
  if (state === 'booting') return { label: 'Starting WebContainer…', detail: 'It loads from StackBlitz.' };
  return {
    label: 'node: WebContainer',
    detail: state === 'ready' ? 'Real Node is running.' : 'It starts with the first node or npm command.',
  };
}

/** Where `node` runs, as the setting says, and the server that it has last announced. */
export class NodeRuntime {
  readonly status = new State(local('WebContainer is switched off.'));
  readonly previewUrl = new State<string | undefined>(undefined);
  #runtime: WebContainerRuntime | undefined;

  constructor({ settings, sandbox }: Workspace) {
    const off = this.status.value;
    settings.watch(({ webContainer }) => {
      if (webContainer === (this.#runtime !== undefined)) return;
      void this.#runtime?.detach();
      const runtime = webContainer ? attachWebContainer(sandbox) : undefined;
      this.#runtime = runtime;
      window.tabshell.webcontainer = runtime;
      this.status.set(runtime ? statusOf(runtime) : off);
      runtime?.on('state', () => runtime === this.#runtime && this.status.set(statusOf(runtime)));
      runtime?.on('server-ready', ({ url }) => this.previewUrl.set(url));
    });
  }
}
