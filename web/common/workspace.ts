import type { Sandbox } from 'tabshell';
import type { AttachedTerminal } from 'tabshell/terminal';
import { Preview } from '../preview/preview.ts';
import { networkOf } from './network.ts';
import type { Settings } from './settings.ts';
import { messageOf, State } from './state.ts';

/** A button that answers a question. */
export interface Choice {
  readonly label: string;
  choose(): void;
}

export interface Notice {
  readonly text: string;
  readonly choices?: readonly Choice[];
  /** It cannot be dismissed, because its choices are offered nowhere else. */
  readonly stays?: boolean;
}

/** What the page around a widget gives its agent. */
export interface Embedder {
  /** The page has chosen the model, which the visitor then cannot change. */
  readonly hasModel?: boolean;
  readonly fetch?: typeof fetch;
  readonly instructions?: string;
}

/** What the parts of a page share. */
export class Workspace {
  readonly sandbox: Sandbox;
  readonly embedder: Embedder;
  readonly preview: Preview;
  readonly settings: State<Settings>;
  /** The theme in force. */
  readonly dark = new State(false);
  readonly notices = new State<readonly Notice[]>([]);
  /** Says which guest is being downloaded. It is empty while none is. */
  readonly loading = new State('');
  /** How far the running import is, if there is one. */
  readonly importProgress = new State<{ readonly text: string; readonly fraction?: number } | undefined>(undefined);
  terminal: AttachedTerminal | undefined;

  constructor(sandbox: Sandbox, settings: Settings, embedder: Embedder = {}) {
    this.embedder = embedder;
    this.preview = new Preview(sandbox);
    this.sandbox = sandbox;
    this.settings = new State(settings);
    const system = matchMedia('(prefers-color-scheme: dark)');
    const applyTheme = (): void => {
      const { theme } = this.settings.value;
      const dark = theme === 'auto' ? system.matches : theme === 'dark';
      document.documentElement.dataset.theme = dark ? 'dark' : 'light';
      this.dark.set(dark);
    };
    system.addEventListener('change', applyTheme);
    this.settings.watch(applyTheme);
    this.settings.watch((current) => this.attempt(sandbox.setNetwork(networkOf(current))));
    sandbox.on('runtime', ({ name, state, loaded, total }) => {
      this.loading.set(
        state === 'loading' ? `Loading ${name}${total ? ` ${Math.floor((100 * loaded) / total)}%` : '…'}` : '',
      );
    });
  }

  change(changes: Partial<Settings>): void {
    this.settings.set({ ...this.settings.value, ...changes });
  }

  notify(notice: Notice): void {
    this.notices.set([...this.notices.value.filter(({ text }) => text !== notice.text), notice]);
  }

  dismiss(notice: Notice | undefined): void {
    this.notices.set(this.notices.value.filter((one) => one !== notice));
  }

  /** Shows a notice if the work fails. */
  attempt(work: Promise<unknown>): void {
    work.catch((error) => this.notify({ text: messageOf(error) }));
  }
}
