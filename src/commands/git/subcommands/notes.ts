import type { Task } from '../../../kernel/index.ts';
import { readText } from '../../../kernel/index.ts';
import { decode } from '../../../text/codec.ts';
import { splitLines } from '../../../text/lines.ts';
import type { GitError } from '../errors.ts';
import { failure, fatal } from '../errors.ts';
import { commented, tidy } from '../history/message.ts';
import { defaultNotesRef, notesRefOf, readNotes, writeNotes } from '../history/notes.ts';
import { edit, MESSAGE_OPTIONS, requireEditor } from '../history/record.ts';
import { requireObject } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { pathsOf } from '../store/entries.ts';
import type { Subcommand } from '../subcommand.ts';
import { DRY_RUN, defineSubcommand, defineSubcommandGroup } from '../subcommand.ts';
import { lines } from '../wording.ts';

const needs = 'repository';
const REF = { ref: { value: 'NAME', help: 'use these notes' } } as const;
const FORCE = { short: 'f', help: 'replace a note' } as const;
const WRITE_OPTIONS = {
  ...REF,
  message: MESSAGE_OPTIONS.message,
  file: { ...MESSAGE_OPTIONS.file, repeats: true },
  reuseMessage: { short: 'C', value: 'OBJECT', help: 'take the text of OBJECT' },
  reeditMessage: { short: 'c', value: 'OBJECT', help: 'as -C, and run the editor' },
  allowEmpty: { help: 'keep an empty note' },
  force: FORCE,
} as const;

function open(repo: Repository, name: string | undefined): { ref: string; notes: Map<string, string> } {
  const ref = name ? notesRefOf(name) : defaultNotesRef(repo);
  if (!ref.startsWith('refs/notes/')) throw fatal(`refusing to use notes in ${ref} (outside of refs/notes/)`);
  return { ref, notes: readNotes(repo, ref) };
}

const objectOf = (repo: Repository, name = 'HEAD'): Task<string> =>
  requireObject(repo, name, undefined, fatal(`failed to resolve '${name}' as a valid ref.`));

const textOf = ({ objects }: Repository, blob: string | undefined): string =>
  blob ? decode(objects.bodyAtOnce(blob, 'blob')) : '';

const noteExists = (doing: string, oid: string): GitError =>
  failure(`Cannot ${doing} notes. Found existing notes for object ${oid}. Use '-f' to overwrite existing notes`);

const writing = (action: 'add' | 'append' | 'edit', summary: string): Subcommand =>
  defineSubcommand({
    name: `notes ${action}`,
    summary,
    usage: '[OBJECT]',
    needs,
    operands: [0, 1],
    options: WRITE_OPTIONS,
    *run(repo, options, [name], { given }) {
      const { ref, notes } = open(repo, options.ref);
      const oid = yield* objectOf(repo, name);
      const parts: string[] = [];
      for (const { key, value } of given) {
        if (key === 'message' || key === 'file')
          parts.push(tidy(key === 'file' ? yield* readText(repo.proc, value) : value));
        if (key === 'reuseMessage' || key === 'reeditMessage')
          parts.push(textOf(repo, yield* requireObject(repo, value, 'blob')));
      }
      const old = textOf(repo, notes.get(oid));
      if (action === 'add' && notes.has(oid) && parts.length > 0 && !options.force) throw noteExists('add', oid);
      if (action === 'add' && notes.has(oid) && options.force)
        repo.tell(`Overwriting existing notes for object ${oid}`);
      let text = parts.filter(Boolean).join('\n');
      if (parts.length === 0 || options.reeditMessage) {
        const draft = `${parts.length > 0 || action === 'append' ? text : old}\n${commented('\nWrite/edit the notes for the following object:\n', repo.commentChar)}`;
        text = tidy(yield* edit(repo, 'NOTES_EDITMSG', draft, requireEditor(repo)), repo.commentChar);
        repo.own.remove('NOTES_EDITMSG');
      }
      if (action === 'append') text = [old, text].filter(Boolean).join('\n');
      const keeps = text !== '' || options.allowEmpty;
      if (keeps) notes.set(oid, yield* repo.objects.write('blob', text));
      else repo.tell(`Removing note for object ${oid}`);
      if (keeps || notes.delete(oid))
        yield* writeNotes(repo, ref, notes, `Notes ${keeps ? 'added' : 'removed'} by 'git notes ${action}'`);
    },
  });

const reading = (action: 'list' | 'show', summary: string): Subcommand =>
  defineSubcommand({
    name: `notes ${action}`,
    summary,
    usage: '[OBJECT]',
    needs,
    operands: [0, 1],
    options: REF,
    *run(repo, { ref }, [name]) {
      const { notes } = open(repo, ref);
      if (action === 'list' && !name) return repo.print(lines(pathsOf(notes), (oid) => `${notes.get(oid)} ${oid}`));
      const oid = yield* objectOf(repo, name);
      if (!notes.has(oid)) throw failure(`no note found for object ${oid}.`);
      repo.print(action === 'list' ? `${notes.get(oid)}\n` : textOf(repo, notes.get(oid)));
    },
  });

const ACTIONS = [
  reading('list', 'List the notes.'),
  reading('show', 'Print a note.'),
  writing('add', 'Add a note.'),
  writing('append', 'Add to a note.'),
  writing('edit', 'Run the editor on a note.'),
  defineSubcommand({
    name: 'notes copy',
    summary: "Give an object another's note.",
    usage: 'FROM [TO]',
    needs,
    operands: [1, 2],
    options: { ...REF, force: FORCE },
    *run(repo, options, [source, target]) {
      const { ref, notes } = open(repo, options.ref);
      const [from, to] = [yield* objectOf(repo, source), yield* objectOf(repo, target)];
      const blob = notes.get(from);
      if (notes.has(to) && !options.force) throw noteExists('copy', to);
      if (!blob) throw failure(`missing notes on source object ${from}. Cannot copy.`);
      yield* writeNotes(repo, ref, notes.set(to, blob), "Notes added by 'git notes copy'");
    },
  }),
  defineSubcommand({
    name: 'notes remove',
    summary: 'Remove notes.',
    usage: '[OBJECT]...',
    needs,
    options: {
      ...REF,
      ignoreMissing: { help: 'accept an object without one' },
      stdin: { help: 'read more objects from standard input' },
    },
    *run(repo, options, operands) {
      const { ref, notes } = open(repo, options.ref);
      const names = options.stdin ? [...operands, ...splitLines(yield* repo.proc.stdin.readAllText())] : operands;
      const count = notes.size;
      for (const name of names.length > 0 || options.stdin ? names : ['HEAD']) {
        const had = notes.delete(yield* objectOf(repo, name));
        repo.tell(had ? `Removing note for object ${name}` : `Object ${name} has no note`);
        if (!had && !options.ignoreMissing) return 1;
      }
      if (notes.size < count) yield* writeNotes(repo, ref, notes, "Notes removed by 'git notes remove'");
    },
  }),
  defineSubcommand({
    name: 'notes prune',
    summary: 'Remove the notes of objects that are gone.',
    needs,
    operands: [0, 0],
    options: { ...REF, dryRun: DRY_RUN, verbose: { short: 'v', help: 'name each' } },
    *run(repo, options) {
      const { ref, notes } = open(repo, options.ref);
      const gone = pathsOf(notes).filter((oid) => !repo.objects.has(oid) && notes.delete(oid));
      if (options.dryRun || options.verbose) repo.print(lines(gone));
      if (gone.length > 0 && !options.dryRun) yield* writeNotes(repo, ref, notes, "Notes removed by 'git notes prune'");
    },
  }),
  defineSubcommand({
    name: 'notes get-ref',
    summary: "Print the notes' reference.",
    needs,
    operands: [0, 0],
    options: REF,
    *run(repo, { ref }) {
      repo.print(`${ref ? notesRefOf(ref) : defaultNotesRef(repo)}\n`);
    },
  }),
];

export const notes = defineSubcommandGroup('notes', 'Attach texts to commits.', ACTIONS, {
  leadingOption: /^--ref/,
  valued: '--ref',
});
