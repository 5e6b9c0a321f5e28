import { attachWebContainer, type WebContainerRuntime } from 'tabshell/webcontainer';
import { State } from '../common/state.ts';
import type { Notice, Workspace } from '../common/workspace.ts';

export interface RuntimeStatus {
  readonly label: string;
  readonly detail: string;
  /** Node's programs can reach the network, whatever the shell may. */
  readonly hasNetwork?: boolean;
  /** WebContainer could run here, if the person agreed. */
  readonly canOffer?: boolean;
}

const QUESTION =
  'node runs locally, where it lacks some of Node. WebContainer has more, and is loaded from StackBlitz. ' +
  'It gets the files in /workspace and /tmp, and its programs can use the network and send them anywhere, even while the shell’s network is off. Use it?';

const local = (detail: string): RuntimeStatus => ({ label: 'node: local', detail });

function statusOf(runtime: WebContainerRuntime | undefined): RuntimeStatus {
  if (!runtime) return { ...local('WebContainer is switched off.'), canOffer: crossOriginIsolated };
  const { state, cause } = runtime;
  if (state === 'unavailable') return local(`WebContainer is not available: ${cause}`);
  if (!crossOriginIsolated) return local('WebContainer needs a cross-origin isolated page, which this is not.');
  if (state === 'booting')
    return { label: 'Starting WebContainer…', detail: 'It loads from StackBlitz.', hasNetwork: true };
  return {
    label: 'node: WebContainer',
    detail: state === 'ready' ? 'It is running.' : 'It starts with the first node or npm command.',
    hasNetwork: true,
  };
}

/** Where `node` runs, as the setting says, and the newest server that still runs. */
export class NodeRuntime {
  readonly status = new State(statusOf(undefined));
  readonly previewUrl = new State<string | undefined>(undefined);
  /** The URL of each server, by port. */
  readonly #servers = new Map<number, string>();
  readonly #workspace: Workspace;
  #runtime: WebContainerRuntime | undefined;
  #hasAsked = false;
  readonly #question: Notice = {
    text: QUESTION,
    choices: [
      { label: 'Use WebContainer', choose: () => this.#answer(true) },
      { label: 'Keep node local', choose: () => this.#answer(false) },
    ],
  };

  constructor(workspace: Workspace) {
    const { settings, sandbox } = workspace;
    this.#workspace = workspace;
    sandbox.on('unsupported', () => this.#askOnce());
    settings.watch(({ webContainerAgreed }) => {
      if (webContainerAgreed === (this.#runtime !== undefined)) return;
      this.#hasAsked = true;
      workspace.dismiss(this.#question);
      this.#runtime?.detach();
      const runtime = webContainerAgreed ? attachWebContainer(sandbox) : undefined;
      this.#runtime = runtime;
      window.tabshell.webcontainer = runtime;
      this.status.set(statusOf(runtime));
      runtime?.on('state', () => runtime === this.#runtime && this.status.set(statusOf(runtime)));
      runtime?.on('server-ready', ({ port, url }) => {
        this.#servers.set(port, url);
        this.previewUrl.set(url);
      });
      runtime?.on('server-closed', ({ port }) => this.#forgetServer(port));
    });
  }

  /** Asks whether to use WebContainer. Until the person agrees, it is not attached and so cannot boot. */
  ask(): void {
    this.#hasAsked = true;
    this.#workspace.notify(this.#question);
  }

  #askOnce(): void {
    const { webContainer, webContainerAgreed } = this.#workspace.settings.value;
    if (webContainer && !webContainerAgreed && crossOriginIsolated && !this.#hasAsked) this.ask();
  }

  #answer(agrees: boolean): void {
    this.#workspace.dismiss(this.#question);
    this.#workspace.change({ webContainer: false, webContainerAgreed: agrees });
  }

  #forgetServer(port: number): void {
    const isShown = this.previewUrl.value === this.#servers.get(port);
    this.#servers.delete(port);
    if (isShown) this.previewUrl.set([...this.#servers.values()].at(-1));
  }
}
