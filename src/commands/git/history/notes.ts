// Notes are kept as commits on a reference of their own. Each note is a file, named by the id of the object that it is
// about.

import type { Task } from '../../../kernel/index.ts';
import { decode } from '../../../text/codec.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import type { Repository } from '../repository.ts';
import { FILE, TREE } from '../store/entries.ts';
import { readTree, writeTree } from '../store/trees.ts';
import { lines } from '../wording.ts';
import { writeCommit } from './record.ts';

export const notesRefOf = (name: string): string => name.replace(/^(?!refs\/notes\/)(notes\/)?/, 'refs/notes/');

export const defaultNotesRef = ({ proc, config }: Repository): string =>
  proc.env.get('GIT_NOTES_REF') ?? config.get('core.notesRef') ?? 'refs/notes/commits';

/** Maps each object that has a note to the note's blob. In a large tree, git splits the file names into directories. */
export function readNotes({ objects, refs }: Repository, ref: string): Map<string, string> {
  const notes = new Map<string, string>();
  const tip = refs.resolve(ref);
  const trees = [['', tip && objects.peel(tip, 'tree')]];
  for (const [start, tree] of trees)
    for (const [name, { mode, oid }] of readTree(objects, tree))
      mode === TREE ? trees.push([start + name, oid]) : notes.set(start + name, oid);
  return notes;
}

export function* writeNotes(repo: Repository, ref: string, notes: ReadonlyMap<string, string>, message: string): Task {
  const tree = yield* writeTree(repo.objects, new Map([...notes].map(([name, oid]) => [name, { mode: FILE, oid }])));
  const parent = repo.refs.resolve(ref);
  repo.refs.update(
    ref,
    yield* writeCommit(repo, { tree, parents: parent ? [parent] : [], message: `${message}\n` }),
    `notes: ${message}`,
  );
}

/** The references whose notes are shown: `''` stands for the usual ones. */
export function shownNotesRefs(repo: Repository, names: readonly string[]): string[] {
  const configured = repo.proc.env.get('GIT_NOTES_DISPLAY_REF')?.split(':') ?? repo.config.all('notes.displayRef');
  const patterns = names.flatMap((name) => (name ? notesRefOf(name) : [defaultNotesRef(repo), ...configured]));
  return [
    ...new Set(
      patterns.flatMap((pattern) =>
        [...repo.refs.list('refs/notes/').keys()].filter((ref) => compileGlob(pattern).matches(ref)),
      ),
    ),
  ];
}

/** Call this after replacing commits. It runs the `post-rewrite` hook, and copies notes as `notes.rewriteRef` asks. */
export function* announceRewrites(
  repo: Repository,
  command: 'amend' | 'rebase',
  pairs: readonly (readonly string[])[],
): Task {
  const patterns = repo.proc.env.get('GIT_NOTES_REWRITE_REF')?.split(':') ?? repo.config.all('notes.rewriteRef');
  for (const ref of repo.config.flag(`notes.rewrite.${command}`, true)
    ? shownNotesRefs(repo, patterns.filter(Boolean))
    : []) {
    const notes = readNotes(repo, ref);
    const noted = pairs.filter(([old, made]) => notes.has(old) && old !== made);
    for (const [old, made] of noted) {
      const blobs = [...new Set([notes.get(made), notes.get(old)])].filter((oid) => oid !== undefined);
      notes.set(
        made,
        yield* repo.objects.write('blob', blobs.map((oid) => decode(repo.objects.bodyAtOnce(oid, 'blob'))).join('\n')),
      );
    }
    if (noted.length > 0) yield* writeNotes(repo, ref, notes, "Notes added by 'git notes copy'");
  }
  if (pairs.length > 0)
    yield* repo.runHook(
      'post-rewrite',
      [command],
      lines(pairs, (pair) => pair.join(' ')),
    );
}
