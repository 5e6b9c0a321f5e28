// Notes that an agent keeps on how commands work in this sandbox.
import { HOME } from '../fs/locations.ts';
import { resolvePath } from '../fs/paths.ts';
import type { Sandbox } from '../sandbox/index.ts';
import { encode } from '../text/codec.ts';
import type { ApprovalOptions } from './approval.ts';
import { type Rewrite, rewriteFile } from './files/writing.ts';
import { defineTextTool, type TextResult, type Tool } from './tool.ts';

const FORMAT_VERSION = 1;
const CONDITIONS = ['command', 'goal', 'output', 'directory'] as const;

export type Situation = { readonly [Key in (typeof CONDITIONS)[number]]?: string };

/** The fields from `Situation` are regexes here. The note applies where all of those that it has match. */
export interface ContextNote extends Situation {
  readonly id: string;
  readonly note: string;
}

/** The regexes come from a model and run on the host's thread, so they use RE2, which takes linear time. */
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

/** Where a folder keeps its own notes. The home folder's apply everywhere. */
const IN_FOLDER = '.tabshell/bash-context.json';
const DEFAULT_PATH = `${HOME}/${IN_FOLDER}`;

async function readNotes(sandbox: Sandbox, path: string): Promise<ContextNote[]> {
  const text = await sandbox.fs.readFile(path, 'utf8').catch((error) => {
    if (error.code === 'ENOENT') return '';
    throw error;
  });
  if (text.trim() === '') return [];
  const fault = (cause: string): Error => new Error(`${path} ${cause}. It was left as it is: mend or remove it.`);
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

/**
 * The notes that apply, from the main file and from the directory and those above it. Of notes with the same id, the
 * one nearest to the directory wins.
 */
export async function matchingNotes(
  sandbox: Sandbox,
  situation: Situation & { directory: string },
  mainPath = DEFAULT_PATH,
): Promise<ContextNote[]> {
  const names = situation.directory.split('/');
  const paths = [mainPath, ...names.map((_, depth) => `${names.slice(0, depth + 1).join('/')}/${IN_FOLDER}`)];
  const notes = (await Promise.all(paths.map((path) => readNotes(sandbox, path)))).flat();
  const matches: ContextNote[] = [];
  for (const note of new Map(notes.map((one) => [one.id, one])).values()) {
    const tests = CONDITIONS.map(
      async (key) => !note[key] || (await compile(note[key], `${note.id}.${key}`))(situation[key] ?? ''),
    );
    if ((await Promise.all(tests)).every(Boolean)) matches.push(note);
  }
  return matches;
}

const condition = (subject: string) =>
  ({ type: 'string', optional: true, description: `A regex for ${subject}.` }) as const;

export function createContextTool(
  sandbox: Sandbox,
  { path: mainPath = DEFAULT_PATH, approve }: ApprovalOptions & { path?: string } = {},
): Tool<Partial<ContextNote> & { action: 'list' | 'upsert' | 'delete'; folder?: string }, TextResult> {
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
      folder: {
        type: 'string',
        optional: true,
        description: "Use this folder's own notes, which apply only in it and below it, and stay with the project.",
      },
    },
    async run({ action, id, note, folder, ...conditions }, options) {
      if (folder && !(await sandbox.fs.stat(folder)).isDirectory()) throw new Error(`${folder} is not a folder.`);
      const path = folder ? resolvePath(sandbox.cwd, `${folder}/${IN_FOLDER}`) : mainPath;
      if (action === 'list') return { output: JSON.stringify(await readNotes(sandbox, path), null, 2) };
      if (!id) throw new Error(`"id" is required for ${action}.`);
      if (action === 'upsert' && !note) throw new Error('"note" is required for upsert.');
      const added = action === 'upsert' ? [{ id, note, ...conditions }] : [];
      for (const key of CONDITIONS) await compile(added[0]?.[key] ?? '', key);
      const prepare: Rewrite['prepare'] = async () => {
        const old = await readNotes(sandbox, path);
        if (action === 'delete' && !old.some((one) => one.id === id))
          throw new Error(`There is no note with the id "${id}".`);
        const notes = [...old.filter((one) => one.id !== id), ...added];
        return {
          content: encode(`${JSON.stringify({ version: FORMAT_VERSION, notes }, null, 2)}\n`),
          output: `${action === 'delete' ? 'Deleted' : 'Stored'} the note "${id}".`,
        };
      };
      return rewriteFile(sandbox, { tool: 'store_bash_context', path, prepare, approve }, options);
    },
  });
}
