// Notes that an agent keeps on how commands work in this sandbox.
import type { Sandbox } from '../sandbox/index.ts';
import { defineTextTool, type TextResult, type Tool } from './tool.ts';

const FORMAT_VERSION = 1;
const CONDITIONS = ['command', 'goal', 'output', 'directory'] as const;

export type Situation = { readonly [Key in (typeof CONDITIONS)[number]]?: string };

/** Its conditions are regexes. It applies where all that it has match. */
export interface ContextNote extends Situation {
  readonly id: string;
  readonly note: string;
}

/** The regexes come from a model and run on the host's thread, so they get an engine that cannot blow up. */
async function compile(source: string, field: string): Promise<(text: string) => boolean> {
  const { RE2JS } = await import('re2js');
  try {
    const regex = RE2JS.compile(source, RE2JS.MULTILINE);
    return (text) => regex.test(text);
  } catch (error) {
    throw new Error(`"${field}" is not a valid regex: ${error instanceof Error ? error.message : error}`);
  }
}

const isNote = (note: ContextNote): boolean =>
  typeof note?.id === 'string' &&
  typeof note.note === 'string' &&
  CONDITIONS.every((key) => typeof (note[key] ?? '') === 'string');

/** Changes to one file take turns, so that none is lost. */
const queues = new WeakMap<Sandbox, Promise<unknown>>();

export class ContextStore {
  readonly path: string;
  readonly #sandbox: Sandbox;

  constructor(sandbox: Sandbox, path = '/home/user/.tabshell/bash-context.json') {
    this.#sandbox = sandbox;
    this.path = path;
  }

  async list(): Promise<ContextNote[]> {
    const text = await this.#sandbox.fs.readFile(this.path, 'utf8').catch((error) => {
      if (error.code === 'ENOENT') return '';
      throw error;
    });
    if (text.trim() === '') return [];
    const fault = (cause: string): Error =>
      new Error(`${this.path} ${cause}. It was left as it is: mend or remove it.`);
    let stored: { version?: number; notes?: ContextNote[] } | null;
    try {
      stored = JSON.parse(text.replace(/^\ufeff/, ''));
    } catch (error) {
      throw fault(`is damaged (${error instanceof Error ? error.message : error})`);
    }
    if (Number(stored?.version) > FORMAT_VERSION) throw fault('comes from a newer version of tabshell');
    if (!Array.isArray(stored?.notes) || !stored.notes.every(isNote))
      throw fault('is damaged (it holds no list of notes)');
    return stored.notes;
  }

  async matching(situation: Situation): Promise<ContextNote[]> {
    const matches: ContextNote[] = [];
    for (const note of await this.list()) {
      const tests = CONDITIONS.map(
        async (key) => !note[key] || (await compile(note[key], `${note.id}.${key}`))(situation[key] ?? ''),
      );
      if ((await Promise.all(tests)).every(Boolean)) matches.push(note);
    }
    return matches;
  }

  async upsert(note: ContextNote): Promise<void> {
    for (const key of CONDITIONS) await compile(note[key] ?? '', key);
    await this.#change((notes) => [...notes.filter(({ id }) => id !== note.id), note]);
  }

  delete(id: string): Promise<void> {
    return this.#change((notes) => {
      if (!notes.some((note) => note.id === id)) throw new Error(`There is no note with the id "${id}".`);
      return notes.filter((note) => note.id !== id);
    });
  }

  #change(edit: (notes: ContextNote[]) => ContextNote[]): Promise<void> {
    const changed = (queues.get(this.#sandbox) ?? Promise.resolve()).then(async () => {
      const content = `${JSON.stringify({ version: FORMAT_VERSION, notes: edit(await this.list()) }, null, 2)}\n`;
      await this.#sandbox.fs.writeFiles([{ path: this.path, content }]);
    });
    queues.set(
      this.#sandbox,
      changed.catch(() => {}),
    );
    return changed;
  }
}

const condition = (subject: string) =>
  ({ type: 'string', optional: true, description: `A regex for ${subject}.` }) as const;

export function createContextTool(
  sandbox: Sandbox,
  { path }: { path?: string } = {},
): Tool<Partial<ContextNote> & { action: 'list' | 'upsert' | 'delete' }, TextResult> {
  const store = new ContextStore(sandbox, path);
  return defineTextTool({
    name: 'store_bash_context',
    description:
      'Keep notes on how commands must be run here. A note comes back whenever all of its regexes match a failed command.',
    fields: {
      action: { type: 'string', choices: ['list', 'upsert', 'delete'], description: 'What to do.' },
      id: { type: 'string', optional: true, description: 'A short name for the note; needed for upsert and delete.' },
      note: { type: 'string', optional: true, description: 'What to remember; needed for upsert.' },
      command: condition('the command'),
      goal: condition('the goal'),
      output: condition("the command's output"),
      directory: condition('the working directory'),
    },
    async run({ action, id, note, ...conditions }) {
      if (action === 'list') return { output: JSON.stringify(await store.list(), null, 2) };
      if (!id) throw new Error(`"id" is required for ${action}.`);
      if (action === 'delete') await store.delete(id);
      else if (note) await store.upsert({ id, note, ...conditions });
      else throw new Error('"note" is required for upsert.');
      return { output: `${action === 'delete' ? 'Deleted' : 'Stored'} the note "${id}".` };
    },
  });
}
