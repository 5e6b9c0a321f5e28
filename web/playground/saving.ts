// What the playground says about saving: the badge, the notices, and the question before leaving.
import { State } from '../common/state.ts';
import type { Notice, Workspace } from '../common/workspace.ts';
import { downloadWorkspace } from '../files/download.ts';
import type { Editors } from '../files/editors.ts';

/** A running program's writes reach the page five times a second, so more may be on their way until it has been quiet for this long. */
const QUIET_MS = 300;

export interface SaveBadge {
  readonly label: 'saved in this browser' | 'saving…' | 'not saved';
  readonly problem?: string;
}

export class Saving {
  readonly badge = new State<SaveBadge>({ label: 'saving…' });
  readonly #workspace: Workspace;
  readonly #editors: Editors;
  /** Why the saved workspace could not be opened, in which case the sandbox has no store. */
  readonly #openingProblem: string | undefined;
  #notice: Notice | undefined;
  #hasChanged = false;
  #quietTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(workspace: Workspace, editors: Editors, openingProblem: string | undefined) {
    this.#workspace = workspace;
    this.#editors = editors;
    this.#openingProblem = openingProblem;
    const { sandbox } = workspace;
    sandbox.on('save', () => this.#update());
    sandbox.on('change', () => this.#noteChange());
    editors.edits.watch(() => this.#update());
    workspace.importProgress.watch(() => this.#update());
    addEventListener('beforeunload', (event) => {
      if (this.#hasUnsavedWork()) event.preventDefault();
    });
  }

  #hasUnsavedWork(): boolean {
    const { sandbox, importProgress } = this.#workspace;
    return (
      (this.#openingProblem ? this.#hasChanged : sandbox.storage.unsaved) ||
      this.#quietTimer !== undefined ||
      this.#editors.edits.value !== 'saved' ||
      importProgress.value !== undefined
    );
  }

  #noteChange(): void {
    this.#hasChanged = true;
    clearTimeout(this.#quietTimer);
    this.#quietTimer = setTimeout(() => {
      this.#quietTimer = undefined;
      this.#update();
    }, QUIET_MS);
    this.#update();
  }

  #update(): void {
    const workspace = this.#workspace;
    const text = this.#openingProblem ?? workspace.sandbox.storage.problem;
    if (text !== this.#notice?.text) {
      const choose = (): void => workspace.attempt(downloadWorkspace(workspace.sandbox));
      workspace.dismiss(this.#notice);
      this.#notice = text ? { text, choices: [{ label: 'Download workspace', choose }] } : undefined;
      if (this.#notice) workspace.notify(this.#notice);
    }
    const problem = text ?? (this.#editors.edits.value === 'stuck' ? 'Edits in the editor are not saved.' : undefined);
    const usualLabel = this.#hasUnsavedWork() ? 'saving…' : 'saved in this browser';
    const label = problem ? 'not saved' : usualLabel;
    if (label !== this.badge.value.label || problem !== this.badge.value.problem) this.badge.set({ label, problem });
  }
}
