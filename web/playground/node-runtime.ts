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

/** Where `node` runs, as the setting says, and the newest server that still runs. */
export class NodeRuntime {
  readonly status = new State(local('WebContainer is switched off.'));
  readonly previewUrl = new State<string | undefined>(undefined);
  /** The URL of each server, by port. */
  readonly #servers = new Map<number, string>();
  #runtime: WebContainerRuntime | undefined;

  constructor({ settings, sandbox }: Workspace) {
    const off = this.status.value;
    settings.watch(({ webContainer }) => {
      if (webContainer === (this.#runtime !== undefined)) return;
      this.#runtime?.detach();
      const runtime = webContainer ? attachWebContainer(sandbox) : undefined;
      this.#runtime = runtime;
      window.tabshell.webcontainer = runtime;
      this.status.set(runtime ? statusOf(runtime) : off);
      runtime?.on('state', () => runtime === this.#runtime && this.status.set(statusOf(runtime)));
      runtime?.on('server-ready', ({ port, url }) => {
        this.#servers.set(port, url);
        this.previewUrl.set(url);
      });
      runtime?.on('server-closed', ({ port }) => this.#forgetServer(port));
    });
  }

  #forgetServer(port: number): void {
    const isShown = this.previewUrl.value === this.#servers.get(port);
    this.#servers.delete(port);
    if (isShown) this.previewUrl.set([...this.#servers.values()].at(-1));
  }
}
