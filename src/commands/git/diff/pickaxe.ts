import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { Task } from '../../../kernel/index.ts';
import { checkStringLength } from '../../../kernel/index.ts';
import { decode } from '../../../text/codec.ts';
import { withoutNewline } from '../../../text/lines.ts';
import { requireObject } from '../history/revisions.ts';
import { checkExclusive } from '../options.ts';
import type { Repository } from '../repository.ts';
import { contentsOf } from '../store/contents.ts';
import type { Delta } from './deltas.ts';
import type { DiffSettings } from './options.ts';
import { diffSettings } from './options.ts';
import { compareContents } from './patch.ts';

export type Pickaxe = Partial<
  Pick<DiffSettings, 'pickaxe' | 'pickaxeRegex' | 'pickaxeLines' | 'pickaxeAll' | 'findObject'>
> & {
  readonly regexpIgnoreCase?: boolean;
};

/** The deltas that `-S` or `-G` looks for; without either, all. */
export function* pick(repo: Repository, deltas: Delta[], settings: Pickaxe): Task<Delta[]> {
  const { pickaxe, pickaxeRegex, pickaxeLines, regexpIgnoreCase: ignoreCase } = settings;
  checkExclusive({ '-G': pickaxeLines, '-S': pickaxe, '--find-object': settings.findObject });
  const object = settings.findObject && (yield* requireObject(repo, settings.findObject));
  if (object) return deltas.filter(({ before, after }) => before?.oid === object || after?.oid === object);
  const source = pickaxe ?? pickaxeLines;
  if (!source) return deltas;
  const dialect = pickaxe && !pickaxeRegex ? 'fixed' : 'extended';
  const pattern = yield* loadPattern(repo.proc, source, { dialect, ignoreCase, multiline: true });
  function* countIn(bytes: Uint8Array): Task<number> {
    checkStringLength(repo.proc.limits, bytes.length);
    repo.objects.inUse.add(bytes.length);
    const text = decode(bytes);
    let count = 0;
    for (let match = pattern.exec(text); match; match = pattern.next(text, match)) {
      count++;
      if (repo.proc.due()) yield;
    }
    return count;
  }
  const noContext = diffSettings('-U0');
  function* isWanted(delta: Delta): Task<boolean> {
    if (pickaxe) {
      const [before, after] = yield* contentsOf(repo.objects, [delta.before, delta.after]);
      return (yield* countIn(before)) !== (yield* countIn(after));
    }
    const { hunks } = yield* compareContents(repo, delta, noContext);
    return hunks.some((hunk) => hunk.lines.some(({ text }) => pattern.test(withoutNewline(text))));
  }
  const picked: Delta[] = [];
  for (const delta of deltas) {
    if (yield* isWanted(delta)) picked.push(delta);
    if (repo.proc.due(200)) yield;
  }
  return settings.pickaxeAll && picked.length > 0 ? deltas : picked;
}
