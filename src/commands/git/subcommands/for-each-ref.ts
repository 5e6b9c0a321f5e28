import { isWithin } from '../../../fs/paths.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import { chooseRefs, defaultToHead, formatRef, REF_OPTIONS } from '../history/ref-format.ts';
import { defineSubcommand, integer } from '../subcommand.ts';

export const forEachRef = defineSubcommand({
  name: 'for-each-ref',
  summary: 'Print fields of references.',
  usage: '[PATTERN]...',
  needs: 'repository',
  rewrite: defaultToHead,
  options: { ...REF_OPTIONS, count: { value: 'N', parse: integer, help: 'stop after N' } },
  *run(repo, options, patterns) {
    const matches = (ref: string): boolean =>
      patterns.length === 0 ||
      patterns.some((pattern) => isWithin(pattern, ref) || new IgnoreRules(`/${pattern}`).match(ref, false));
    for (const ref of (yield* chooseRefs(repo, [...repo.refs.list().keys()].filter(matches), options)).slice(
      0,
      options.count,
    )) {
      repo.print(`${yield* formatRef(repo, ref, options.format ?? '%(objectname) %(objecttype)\t%(refname)')}\n`);
    }
  },
});
