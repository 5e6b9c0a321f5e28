// The long form of `git status`.

import type { Task } from '../../../kernel/index.ts';
import type { Paint } from '../colors.ts';
import { COLORS, PLAIN } from '../colors.ts';
import { formatColumns } from '../columns.ts';
import type { Delta } from '../diff/deltas.ts';
import { isPair } from '../diff/deltas.ts';
import { commented } from '../history/message.ts';
import { withoutTips } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { GITLINK } from '../store/entries.ts';
import { indented } from '../wording.ts';
import { advice, describePlace } from './operations.ts';
import type { WorkTreeStatus } from './status.ts';
import { conflictCode, conflictOf, readStatus } from './status.ts';
import { summarizeSubmodules } from './submodule-summary.ts';

const CHANGE_LABELS = {
  C: 'copied',
  A: 'new file',
  D: 'deleted',
  M: 'modified',
  R: 'renamed',
  T: 'typechange',
  U: 'unmerged',
};

export interface LongStatusSettings {
  /**
   * The status is printed by `commit`, which words it for the coming commit. With `amends`, nothing needs to be staged.
   */
  readonly commits?: boolean;
  readonly amends?: boolean;
  /** The status becomes a comment in a commit's message, so it has no tips, colours or last line. */
  readonly isComment?: boolean;
  readonly columns?: readonly string[];
  readonly noAheadBehind?: boolean;
}

export const shownPath = (repo: Repository, path: string): string =>
  repo.config.flag('status.relativePaths', true) ? repo.relative(path).replace(/^\/?$/, './') : path;

function verdict(
  repo: Repository,
  { staged, unstaged, unmerged, untracked, hidesUntracked }: WorkTreeStatus,
  look: LongStatusSettings,
): string {
  const tip = (text: string): string => (repo.advises('statusHints') && !look.isComment ? ` (${text})\n` : '\n');
  if (staged.length > 0)
    return hidesUntracked ? `Untracked files not listed${tip('use -u option to show untracked files')}` : '';
  if (look.amends) return 'No changes\n';
  if (look.isComment || (repo.own.has('MERGE_HEAD') && unmerged.length === 0)) return '';
  if (unstaged.length + unmerged.length > 0)
    return `no changes added to commit${tip('use "git add" and/or "git commit -a"')}`;
  if (untracked.length > 0)
    return `nothing added to commit but untracked files present${tip('use "git add" to track')}`;
  if (!repo.head) return `nothing to commit${tip('create/copy files and use "git add" to track')}`;
  return hidesUntracked
    ? `nothing to commit${tip('use -u to show untracked files')}`
    : 'nothing to commit, working tree clean\n';
}

function remarkOnNested({ before, after }: Delta): string {
  const remarks = [
    before?.oid !== after?.oid && 'new commits',
    after?.dirt?.modified && 'modified content',
    after?.dirt?.untracked && 'untracked content',
  ];
  return before?.mode === GITLINK && after?.mode === GITLINK ? ` (${remarks.filter(Boolean).join(', ')})` : '';
}

/** A list under its title, with tips between them. It is empty where there are no rows. */
const section = (title: string, rows: string, ...tips: (string | false)[]): string =>
  rows && `${title}:\n${advice(...tips)}${rows}\n`;

/** The sections on staged, unmerged and unstaged changes. */
function trackedSections(
  repo: Repository,
  { staged, unstaged, unmerged }: WorkTreeStatus,
  look: LongStatusSettings,
  paint: Paint,
): string {
  const name = (path: string): string => repo.quote(shownPath(repo, path));
  const change = (delta: Delta): string =>
    `${CHANGE_LABELS[delta.status]}:`.padEnd(12) +
    (isPair(delta) ? `${name(delta.oldPath)} -> ` : '') +
    name(delta.path);
  const unstage =
    !repo.own.has('MERGE_HEAD') &&
    !repo.own.has('CHERRY_PICK_HEAD') &&
    `use "git ${repo.head ? `restore ${look.amends ? '--source=HEAD^1 ' : ''}--staged` : 'rm --cached'} <file>..." to unstage`;
  const codes = unmerged.map(([, stages]) => conflictCode(stages));
  let resolve = 'add <file>..."';
  if (codes.every((code) => code === 'DD')) resolve = 'rm <file>..."';
  else if (codes.some((code) => code.includes('D'))) resolve = 'add/rm <file>..." as appropriate';
  return [
    section(
      'Changes to be committed',
      indented(staged.map((delta) => paint(COLORS.green, change(delta), 'added'))),
      unstage,
    ),
    section(
      'Unmerged paths',
      indented(
        unmerged.map(([path, stages]) =>
          paint(COLORS.red, `${conflictOf(stages).slice(3)}:`.padEnd(17) + name(path), 'unmerged'),
        ),
      ),
      unstage,
      `use "git ${resolve} to mark resolution`,
    ),
    section(
      'Changes not staged for commit',
      indented(unstaged.map((delta) => paint(COLORS.red, change(delta), 'changed') + remarkOnNested(delta))),
      `use "git ${unstaged.some((delta) => delta.status === 'D') ? 'add/rm' : 'add'} <file>..." to update what will be committed`,
      'use "git restore <file>..." to discard changes in working directory',
      unstaged.some(({ after }) => after?.dirt) && 'commit or discard the untracked or modified content in submodules',
    ),
  ].join('');
}

/** The commits that submodules have gained and lost, where `status.submoduleSummary` asks for them. */
function* submoduleSections(repo: Repository, { staged, unstaged }: WorkTreeStatus): Task<string> {
  if (!repo.config.flag('status.submoduleSummary')) return '';
  const limit = Number(repo.config.get('status.submoduleSummary')) || -1;
  const titled = (title: string, text: string): string => text && `${title}:\n\n${text}`;
  return (
    titled('Submodule changes to be committed', yield* summarizeSubmodules(repo, staged, limit)) +
    titled('Submodules changed but not updated', yield* summarizeSubmodules(repo, unstaged, limit))
  );
}

function straySections(
  repo: Repository,
  { untracked, ignored }: WorkTreeStatus,
  look: LongStatusSettings,
  paint: Paint,
): string {
  const names = (paths: string[]): string =>
    formatColumns(
      repo,
      paths.map((path) => paint(COLORS.red, repo.quote(shownPath(repo, path)), 'untracked')),
      look.columns,
      { indent: '\t' },
    );
  return [
    section('Untracked files', names(untracked), 'use "git add <file>..." to include in what will be committed'),
    section('Ignored files', names(ignored), 'use "git add -f <file>..." to include in what will be committed'),
  ].join('');
}

export function* formatLongStatus(
  repo: Repository,
  status?: WorkTreeStatus,
  look: LongStatusSettings = {},
): Task<string> {
  const found = status ?? (yield* readStatus(repo));
  const { staged, unmerged } = found;
  const paint = look.isComment ? PLAIN : repo.painter('status');
  const body = [
    yield* describePlace(repo, unmerged.length > 0, paint, look.noAheadBehind),
    repo.head ? '' : `\n${look.commits ? 'Initial commit' : 'No commits yet'}\n\n`,
    trackedSections(repo, found, look, paint),
    yield* submoduleSections(repo, found),
    straySections(repo, found, look, paint),
  ].join('');
  const last = verdict(repo, found, look);
  if (look.isComment) return commented(body.replace(/^ {2}\(.*\)\n/gm, '') + last, repo.commentChar);
  if (!repo.config.flag('status.displayCommentPrefix')) return withoutTips(repo, body) + last;
  return staged.length > 0
    ? commented(withoutTips(repo, body) + last, repo.commentChar)
    : commented(withoutTips(repo, body), repo.commentChar) + last;
}
