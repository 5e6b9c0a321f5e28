import type { Task } from '../../../kernel/index.ts';
import type { Delta } from '../diff/deltas.ts';
import { subjectOf } from '../history/message.ts';
import { findRange } from '../history/revisions.ts';
import { walk } from '../history/walk.ts';
import { walkSettings } from '../history/walk-options.ts';
import type { Repository } from '../repository.ts';
import { GITLINK } from '../store/entries.ts';
import { NO_OID } from '../store/objects.ts';
import { lines } from '../wording.ts';
import { nestedAt } from './nested.ts';

/**
 * For each submodule among some deltas, the commits that it has gained and lost: at most `limit` of them, unless that
 * is negative.
 */
export function* summarizeSubmodules(repo: Repository, deltas: readonly Delta[], limit: number): Task<string> {
  let text = '';
  for (const { path, before, after } of deltas) {
    const [from, to] = [before, after].map((entry) => (entry?.mode === GITLINK ? entry.oid : undefined));
    if (from === to) continue;
    const nested = nestedAt(repo, path);
    const title = `* ${repo.relative(path)} ${(from ?? NO_OID).slice(0, 7)}...${(to ?? NO_OID).slice(0, 7)}`;
    const missing = [from, to].find((oid) => oid && !nested?.objects.has(oid));
    if (!nested || missing) {
      text += `${title}:\n${nested ? `  Warn: ${repo.relative(path)} doesn't contain commit ${missing}\n` : ''}\n`;
      continue;
    }
    const stops = yield* walk(
      nested,
      { tips: (yield* findRange(nested, from && to ? `${from}...${to}` : `${from ?? to}`)) ?? [] },
      walkSettings('--first-parent'),
    );
    // A new submodule shows only its latest commit, and a removed one none.
    let shown = limit < 0 ? stops : stops.slice(0, limit);
    if (!from || !to) shown = stops.slice(0, to ? 1 : 0);
    text += `${title} (${stops.length}):\n${lines(shown, ({ commit, left }) => `  ${left ? '<' : '>'} ${subjectOf(commit.message)}`)}\n`;
  }
  return text;
}
