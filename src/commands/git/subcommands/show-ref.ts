import { DIFF_OPTIONS } from '../diff/options.ts';
import { fatal, GitError } from '../errors.ts';
import { NO_OID } from '../store/objects.ts';
import { defineSubcommand, integer, QUIET } from '../subcommand.ts';

export const showRef = defineSubcommand({
  name: 'show-ref',
  summary: 'List references with their ids.',
  usage: '[PATTERN]...',
  needs: 'repository',
  options: {
    heads: { help: 'keep branches' },
    tags: { help: 'keep tags' },
    head: { help: 'list HEAD too' },
    verify: { help: 'take whole names, which must exist' },
    hash: { short: 's', value: 'N', implied: '40', parse: integer, help: 'print only ids' },
    abbrev: DIFF_OPTIONS.abbrev,
    dereference: { short: 'd', help: 'show what tags point to' },
    quiet: QUIET,
  },
  *run(repo, { heads, tags, head, verify, hash, abbrev = hash ?? 40, dereference, quiet }, patterns) {
    const absent = verify && patterns.find((ref) => !repo.refs.resolve(ref) || !/^refs\/|^HEAD$/.test(ref));
    if (absent) throw quiet ? new GitError('') : fatal(`'${absent}' - not a valid ref`);
    const listed = [...repo.refs.list().keys()].filter(
      (ref) => (!heads && !tags) || (heads && ref.startsWith('refs/heads/')) || (tags && ref.startsWith('refs/tags/')),
    );
    const refs = verify
      ? patterns
      : [
          ...(head ? ['HEAD'] : []),
          ...listed.filter(
            (ref) => patterns.length === 0 || patterns.some((pattern) => `/${ref}`.endsWith(`/${pattern}`)),
          ),
        ];
    for (const ref of quiet ? [] : refs) {
      const oid = repo.refs.resolve(ref) ?? NO_OID;
      repo.print(`${repo.objects.abbreviate(oid, abbrev)}${hash ? '' : ` ${ref}`}\n`);
      if (dereference && repo.objects.peel(oid) !== oid)
        repo.print(`${repo.objects.abbreviate(repo.objects.peel(oid) ?? oid, abbrev)} ${ref}^{}\n`);
    }
    return refs.length > 0 ? 0 : 1;
  },
});
