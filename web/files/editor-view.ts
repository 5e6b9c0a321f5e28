// CodeMirror, as the playground sets it up. It knows nothing of saving.
import { isolateHistory } from '@codemirror/commands';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { diff } from '@codemirror/merge';
import { Compartment, EditorState, type Extension, Transaction } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import { DIFF_LIMITS } from './merge.ts';

const LANGUAGES: readonly (readonly [RegExp, () => Promise<Extension>])[] = [
  [
    /\.[cm]?[jt]sx?$/,
    async () => (await import('@codemirror/lang-javascript')).javascript({ typescript: true, jsx: true }),
  ],
  [/\.py$/, async () => (await import('@codemirror/lang-python')).python()],
  [/\.jsonl?$/, async () => (await import('@codemirror/lang-json')).json()],
  [/\.md$/, async () => (await import('@codemirror/lang-markdown')).markdown()],
];

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.keyword, tags.heading], color: 'var(--magenta)' },
  { tag: [tags.string, tags.regexp], color: 'var(--green)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--yellow)' },
  { tag: [tags.propertyName, tags.function(tags.variableName), tags.link], color: 'var(--blue)' },
  { tag: [tags.typeName, tags.className], color: 'var(--cyan)' },
  { tag: tags.comment, color: 'var(--muted)' },
]);

interface Listeners {
  onEdit(): void;
  /** The person pressed Ctrl-S, or left the editor. */
  onSaveNow(): void;
}

export class TextView {
  readonly #view: EditorView;
  readonly #perFile = new Compartment();
  #path = '';

  constructor(parent: HTMLElement, text: string, { onEdit, onSaveNow }: Listeners) {
    const saveNow = (): boolean => {
      onSaveNow();
      return true;
    };
    const extensions = [
      basicSetup,
      syntaxHighlighting(HIGHLIGHTS),
      this.#perFile.of([]),
      EditorState.lineSeparator.of('\n'),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n?/g, '\n')),
      keymap.of([{ key: 'Mod-s', run: saveNow }]),
      EditorView.domEventHandlers({ blur: () => void onSaveNow() }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit()),
    ];
    this.#view = new EditorView({ parent, state: EditorState.create({ doc: text, extensions }) });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Sets the label and the highlighting. */
  async setPath(path: string): Promise<void> {
    this.#path = path;
    const label = EditorView.contentAttributes.of({ 'aria-label': `Contents of ${path}`, tabindex: '0' });
    this.#view.dispatch({ effects: this.#perFile.reconfigure(label) });
    const language = await LANGUAGES.find(([pattern]) => pattern.test(path))?.[1]();
    if (language && path === this.#path) this.#view.dispatch({ effects: this.#perFile.reconfigure([label, language]) });
  }

  /** Changes only what differs, so that the cursor and the undo history stay. */
  replace(text: string, { isUndoable }: { isUndoable: boolean }): void {
    const changes = diff(this.text, text, DIFF_LIMITS).map(({ fromA, toA, fromB, toB }) => ({
      from: fromA,
      to: toA,
      insert: text.slice(fromB, toB),
    }));
    const annotations = isUndoable ? isolateHistory.of('full') : Transaction.addToHistory.of(false);
    this.#view.dispatch({ changes, annotations });
  }

  focus(): void {
    this.#view.focus();
  }

  destroy(): void {
    this.#view.destroy();
  }
}
