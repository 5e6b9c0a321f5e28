import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import type { Sandbox } from 'tabshell';

const MAX_BYTES = 5 * 2 ** 20;
const SAVE_AFTER_MS = 400;
const BOM = '\ufeff';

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

async function readText(sandbox: Sandbox, path: string): Promise<string> {
  if ((await sandbox.fs.stat(path)).size > MAX_BYTES) throw new Error('This file is too large for the editor.');
  const bytes = await sandbox.fs.readFile(path);
  try {
    if (!bytes.includes(0)) return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    // Saving it as text would damage it.
  }
  throw new Error('This file is binary, or not UTF-8, so it cannot be edited here.');
}

/** An editor on one file. It saves as one types, keeps a BOM and line ends, and follows changes from elsewhere. */
export class FileEditor {
  readonly #sandbox: Sandbox;
  readonly #path: string;
  readonly #view: EditorView;
  readonly #onProblem: (error: unknown) => void;
  readonly #stopWatching: () => void;
  #saved: string | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #edits = 0;

  /** `onProblem` hears why the file cannot be shown or saved, and nothing once it can again. */
  constructor(parent: HTMLElement, sandbox: Sandbox, path: string, onProblem: (error: unknown) => void) {
    this.#sandbox = sandbox;
    this.#path = path;
    this.#onProblem = onProblem;
    this.#view = new EditorView({ parent, extensions: EditorView.editable.of(false) });
    this.#stopWatching = sandbox.on(
      'change',
      (changes) => changes.some((change) => change.path === path) && this.#load(),
    );
    this.#load();
  }

  close(): void {
    this.#stopWatching();
    this.#save();
    this.#view.destroy();
  }

  #load(): void {
    const edits = this.#edits;
    const language = LANGUAGES.find(([pattern]) => pattern.test(this.#path))?.[1]();
    Promise.all([readText(this.#sandbox, this.#path), language ?? []]).then(([text, highlighting]) => {
      this.#onProblem(undefined);
      if (text === this.#saved || this.#timer || edits !== this.#edits) return;
      this.#saved = text;
      this.#view.setState(
        EditorState.create({
          doc: text.slice(+text.startsWith(BOM)),
          extensions: [this.#extensions(text), highlighting],
        }),
      );
    }, this.#onProblem);
  }

  #extensions(text: string): Extension {
    const saveNow = (): boolean => {
      this.#save();
      return true;
    };
    return [
      basicSetup,
      syntaxHighlighting(HIGHLIGHTS),
      EditorState.lineSeparator.of(text.includes('\r\n') && !/(?<!\r)\n/.test(text) ? '\r\n' : '\n'),
      EditorView.contentAttributes.of({ 'aria-label': `Contents of ${this.#path}`, tabindex: '0' }),
      keymap.of([{ key: 'Mod-s', run: saveNow }]),
      EditorView.domEventHandlers({ blur: () => this.#save() }),
      EditorView.updateListener.of(({ docChanged }) => {
        if (!docChanged) return;
        this.#edits++;
        clearTimeout(this.#timer);
        this.#timer = setTimeout(saveNow, SAVE_AFTER_MS);
      }),
    ];
  }

  #save(): void {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#saved = (this.#saved?.startsWith(BOM) ? BOM : '') + this.#view.state.sliceDoc();
    this.#sandbox.fs.writeFile(this.#path, this.#saved).catch(this.#onProblem);
  }
}
