// The conversation as the page shows and saves it.
import type { FileChange } from 'tabshell';
import type { AgentEvent, Subtask } from 'tabshell/agent';
import { isImage } from '../files/ImageView.tsx';

export interface ToolEntry {
  readonly kind: 'tool';
  readonly id: string;
  readonly name: string;
  /** The command, goal, path or pattern. */
  readonly subject: string;
  /** The commands that have run. Recovery and goal mode run several in one call. */
  readonly commands: readonly string[];
  readonly output: string;
  /** It is missing while the call runs. */
  readonly exitCode?: number;
  /** The page was closed before it had a result. */
  readonly isInterrupted?: boolean;
  readonly ms?: number;
  readonly changes?: readonly FileChange[];
}

export type ChatEntry =
  | { readonly kind: 'user' | 'note' | 'error'; readonly text: string }
  | { readonly kind: 'answer'; readonly text: string; readonly scripted: boolean }
  | { readonly kind: 'plan'; readonly subtasks: readonly Subtask[] }
  | ToolEntry;

const LIVE_OUTPUT_KEPT = 4000;
const PATHS_SHOWN = 10;
const IMAGES_SHOWN = 4;

const ENDINGS: Partial<Record<string, string>> = {
  stopped: 'Stopped.',
  limit: 'The agent reached its limit of steps. Send a message to go on.',
};

const quoted = (word: unknown): string =>
  /^[\w./:=@%+,-]+$/.test(String(word)) ? String(word) : `'${String(word).replaceAll("'", "'\\''")}'`;

function subjectOf(input: unknown): string {
  const { command, args, goal, pattern, path, action } = { ...(input as Record<string, unknown>) };
  return command
    ? [command, ...[args ?? []].flat().map(quoted)].join(' ')
    : String((goal && `Goal: ${goal}`) ?? pattern ?? path ?? action ?? '');
}

function exitCodeOf(output: unknown): number {
  const { exitCode, result = '', isError } = output as { exitCode?: number; result?: string; isError?: boolean };
  return exitCode ?? Number(/^Exit code: (\d+)/.exec(result)?.[1] ?? (isError ? 1 : 0));
}

export const updateTool = (
  entries: readonly ChatEntry[],
  id: string,
  change: (entry: ToolEntry) => Partial<ToolEntry>,
): readonly ChatEntry[] => {
  const index = entries.findLastIndex((entry) => entry.kind === 'tool' && entry.id === id);
  const entry = entries[index];
  return entry?.kind === 'tool' ? entries.with(index, { ...entry, ...change(entry) }) : entries;
};

/**
 * The images that each call has written or read. A card shows a file as it is now, so each image goes only to the last
 * call that touched it.
 */
export function imagesByEntry(entries: readonly ChatEntry[], cwd: string): Map<ChatEntry, string[]> {
  const seen = new Set<string>();
  const images = new Map<ChatEntry, string[]>();
  for (const entry of entries.toReversed()) {
    if (entry.kind !== 'tool') continue;
    const { name, subject, exitCode, changes = [] } = entry;
    const read =
      name === 'read_file' && exitCode === 0 ? [subject.startsWith('/') ? subject : `${cwd}/${subject}`] : [];
    const paths = [...read, ...changes.map(({ path }) => path)].filter((path) => isImage(path) && !seen.has(path));
    for (const path of paths) seen.add(path);
    images.set(entry, paths.slice(0, IMAGES_SHOWN));
  }
  return images;
}

export const shortPath = (path: string): string => path.replace(/^\/workspace\//, '');

export function describeKept(kept: readonly string[]): string {
  const more = kept.length > PATHS_SHOWN ? ` and ${kept.length - PATHS_SHOWN} more` : '';
  return `Changes stay in ${kept.slice(0, PATHS_SHOWN).map(shortPath).join(', ')}${more}, because of what you or another job have done since.`;
}

/** The entries of a turn that a reload has cut short. */
export const withInterruption = (entries: readonly ChatEntry[]): readonly ChatEntry[] => [
  ...entries.map((entry) =>
    entry.kind === 'tool' && entry.exitCode === undefined ? { ...entry, isInterrupted: true } : entry,
  ),
  { kind: 'note', text: 'Interrupted by a reload. Send a message to go on.' },
];

/** The entries before a call, with the plan as it then was. */
export function entriesBefore(
  entries: readonly ChatEntry[],
  id: string,
  subtasks: readonly Subtask[],
): readonly ChatEntry[] {
  const kept = entries.slice(
    0,
    entries.findLastIndex((entry) => entry.kind === 'tool' && entry.id === id),
  );
  const plan = kept.findLastIndex(({ kind }) => kind === 'plan');
  return plan >= 0 && subtasks.length > 0 ? kept.with(plan, { kind: 'plan', subtasks }) : kept;
}

/** Takes the text of a failed attempt off the last answer. */
function withoutLastText(entries: readonly ChatEntry[], discarded: string): readonly ChatEntry[] {
  const last = entries.at(-1);
  if (last?.kind !== 'answer') return entries;
  const text = last.text.slice(0, Math.max(0, last.text.length - discarded.length));
  return text ? entries.with(-1, { ...last, text }) : entries.slice(0, -1);
}

export function withEvent(entries: readonly ChatEntry[], event: AgentEvent, scripted: boolean): readonly ChatEntry[] {
  const last = entries.at(-1);
  switch (event.type) {
    case 'text':
      return last?.kind === 'answer'
        ? entries.with(-1, { ...last, text: last.text + event.text })
        : [...entries, { kind: 'answer', text: event.text.replace(/^\n+/, ''), scripted }];
    case 'plan': {
      const plan = { kind: 'plan', subtasks: event.subtasks } as const;
      const index = entries.findLastIndex(({ kind }) => kind === 'plan');
      return index >= 0 && event.subtasks.some(({ done }) => done) ? entries.with(index, plan) : [...entries, plan];
    }
    case 'tool-call':
      return [
        ...entries,
        { kind: 'tool', id: event.id, name: event.name, subject: subjectOf(event.input), commands: [], output: '' },
      ];
    case 'command':
      return updateTool(entries, event.id, ({ commands }) => ({ commands: [...commands, event.command] }));
    case 'output':
      return updateTool(entries, event.id, ({ output }) => ({
        output: (output + event.text).slice(-LIVE_OUTPUT_KEPT),
      }));
    case 'tool-result': {
      const { output, stdout, stderr = '', result = event.text } = event.output as Partial<Record<string, string>>;
      return updateTool(entries, event.id, () => ({
        output: output ?? (stdout === undefined ? result : stdout + stderr),
        exitCode: exitCodeOf(event.output),
        ms: event.ms,
      }));
    }
    case 'waiting':
    case 'usage':
    case 'compacted':
      return entries;
    case 'retry':
      return [
        ...withoutLastText(entries, event.discardedText),
        { kind: 'note', text: `${event.message} Trying again.` },
      ];
    case 'error':
      return [...entries, { kind: 'error', text: event.message }];
    case 'done': {
      const text = ENDINGS[event.ending];
      return text ? [...entries, { kind: 'note', text }] : entries;
    }
  }
}
