import { joinPath } from '../../../fs/paths.ts';
import { UsageError } from '../../../kernel/index.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import { chooseRefs, defaultToHead, formatRef, REF_OPTIONS } from '../history/ref-format.ts';
import { defineSubcommand, integer } from '../subcommand.ts';

const QUOTES = {
  shell: (text: string): string => `'${text.replace(/['!]/g, "'\\$&'")}'`,
  perl: (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`,
  python: (text: string): string => `'${text.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`,
};

export const forEachRef = defineSubcommand({
  name: 'for-each-ref',
  summary: 'Print fields of references.',
  usage: '[PATTERN]...',
  needs: 'repository',
  rewrite: defaultToHead,
  options: {
    ...REF_OPTIONS,
    count: { value: 'N', parse: integer, help: 'stop after N' },
    shell: { short: 's', help: 'quote fields for a shell' },
    perl: { short: 'p', help: 'quote fields for Perl' },
    python: { help: 'quote fields for Python' },
  },
  missing: ['--tcl'],
  *run(repo, options, patterns) {
    const { format = '%(objectname) %(objecttype)\t%(refname)', ignoreCase } = options;
    const languages = (['shell', 'perl', 'python'] as const).filter((name) => options[name]);
    if (languages.length > 1) throw new UsageError('more than one quoting style?');
    const rules = patterns.map(
      (pattern) =>
        new IgnoreRules(`/${pattern}\n/${joinPath(pattern.replace(/[*?[]/g, '\\$&'), '**')}`, { ignoreCase }),
    );
    const matching = [...repo.refs.list().keys()].filter(
      (ref) => rules.length === 0 || rules.some((one) => one.match(ref, false)),
    );
    for (const ref of (yield* chooseRefs(repo, matching, options)).slice(0, options.count || undefined))
      repo.print(`${yield* formatRef(repo, ref, format, repo.painter('ui', options), QUOTES[languages[0]])}\n`);
  },
});
