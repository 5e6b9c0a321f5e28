import { UsageError } from '../../../kernel/index.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { fatal } from '../errors.ts';
import { namesFromRefs } from '../history/naming.ts';
import { findCommit, findObject } from '../history/revisions.ts';
import { defineSubcommand } from '../subcommand.ts';

/** Where in a reference's name a pattern matches from: its start or after a slash. */
const matchStart = (ref: string, pattern: string): number =>
  ref.split('/').findLastIndex((_, at, names) => compileGlob(pattern).matches(names.slice(at).join('/')));

export const nameRev = defineSubcommand({
  name: 'name-rev',
  summary: 'Name commits by the way from a reference.',
  usage: 'COMMIT...',
  needs: 'repository',
  options: {
    nameOnly: { help: 'print only the name' },
    tags: { help: 'use only tags' },
    refs: { value: 'PATTERN', repeats: true, help: 'use only references that match' },
    exclude: { value: 'PATTERN', repeats: true, help: 'use no references that match' },
    all: { help: 'name every commit' },
    annotateStdin: { long: ['annotate-stdin', 'stdin'], help: 'add names to the ids in standard input' },
    noUndefined: { help: 'fail where there is no name' },
    always: { help: 'with --no-undefined, fall back on the id' },
    peelTag: { help: 'name the commit of a tag' },
  },
  *run(repo, options, operands) {
    const { nameOnly, tags, refs, exclude } = options;
    if ([options.all, options.annotateStdin, operands.length > 0].filter(Boolean).length > 1)
      throw new UsageError('Specify either a list, or --all, not both!');
    const labels = new Map<string, string>();
    for (const ref of repo.refs.list(tags ? 'refs/tags/' : 'refs/').keys()) {
      const start = refs.length > 0 ? Math.max(...refs.map((pattern) => matchStart(ref, pattern))) : 0;
      if (start < 0 || exclude.some((pattern) => matchStart(ref, pattern) >= 0)) continue;
      labels.set(
        ref,
        start > 0 || (tags && nameOnly) ? repo.refs.shorten(ref, false) : ref.replace(/^refs\/(heads\/)?/, ''),
      );
    }
    const names = yield* namesFromRefs(repo, labels);
    function annotate(oid: string): string {
      const name = names.get(oid);
      if (name === undefined) return oid;
      return nameOnly ? name : `${oid} (${name})`;
    }
    if (options.annotateStdin)
      return repo.print((yield* repo.proc.stdin.readAllText()).replace(/\b[\da-f]{40}\b/g, annotate));
    for (const typed of options.all
      ? [...names.keys()].filter((oid) => repo.objects.typeOf(oid) === 'commit')
      : operands) {
      const oid = yield* (options.peelTag ? findCommit : findObject)(repo, typed);
      const name =
        oid &&
        (names.get(oid) ?? (!options.noUndefined ? 'undefined' : options.always && repo.objects.abbreviate(oid)));
      if (oid && !name) throw fatal(`cannot describe '${oid}'`);
      if (name) repo.print(nameOnly ? `${name}\n` : `${typed} ${name}\n`);
      else repo.tell(`Could not get sha1 for ${typed}. Skipping.`);
    }
  },
});
