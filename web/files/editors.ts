import { State } from '../common/state.ts';
import type { Notice, Workspace } from '../common/workspace.ts';
import type { FileEditor } from './editor.ts';

/** The editor that is shown, and those that were closed with edits which could not be saved. */
export class Editors {
  readonly shown = new State<FileEditor | undefined>(undefined);
  /** The path of the file that is shown. */
  readonly path = new State<string | undefined>(undefined);
  /** `stuck` means that some edits wait for the person's decision. */
  readonly edits = new State<'saved' | 'pending' | 'stuck'>('saved');
  readonly #workspace: Workspace;
  readonly #all = new Set<FileEditor>();
  readonly #reminders = new Map<FileEditor, Notice>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  async open(path: string, takesFocus: boolean): Promise<void> {
    const { FileEditor } = await import('./editor.ts');
    const known = [...this.#all].find((editor) => editor.path.value === path);
    const editor = known ?? new FileEditor(this.#workspace.sandbox, path);
    this.show(editor);
    if (takesFocus) editor.focus();
    if (known) return;
    this.#all.add(editor);
    for (const state of [editor.path, editor.isDirty, editor.trouble]) state.watch(() => this.#update());
  }

  show(editor: FileEditor | undefined): void {
    void this.shown.value?.save();
    this.shown.set(editor);
    this.#update();
  }

  #update(): void {
    for (const editor of this.#all) {
      const isHidden = editor !== this.shown.value;
      this.#remind(editor, isHidden && editor.isDirty.value && editor.trouble.value !== undefined);
      if (!isHidden || editor.isDirty.value) continue;
      this.#all.delete(editor);
      editor.close();
    }
    const dirty = [...this.#all].filter(({ isDirty }) => isDirty.value);
    if (dirty.some(({ trouble }) => trouble.value)) this.edits.set('stuck');
    else this.edits.set(dirty.length > 0 ? 'pending' : 'saved');
    this.path.set(this.shown.value?.path.value);
  }

  #remind(editor: FileEditor, isNeeded: boolean): void {
    const reminder = this.#reminders.get(editor);
    if (isNeeded && !reminder) {
      const choices = [{ label: 'Show them', choose: () => this.show(editor) }];
      const notice = { text: `Your edits to ${editor.path.value} are not saved.`, choices };
      this.#reminders.set(editor, notice);
      this.#workspace.notify(notice);
    } else if (!isNeeded && reminder) {
      this.#reminders.delete(editor);
      this.#workspace.dismiss(reminder);
    }
  }
}
