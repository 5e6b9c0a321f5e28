import { compileGlob } from '../../../text/glob/index.ts';
import { connect } from '../remote/connect.ts';
import { kindOf } from '../remote/fetching.ts';
import { defaultRemote } from '../remote/tracking.ts';
import { urlOf } from '../remote/urls.ts';
import { defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';

export const lsRemote = defineSubcommand({
  name: 'ls-remote',
  summary: 'List the references of another repository.',
  usage: '[REMOTE [PATTERN]...]',
  needs: 'nothing',
  options: {
    heads: { short: 'h', help: 'keep branches' },
    tags: { short: 't', help: 'keep tags' },
    refs: { help: 'leave out HEAD and what tags lead to' },
    symref: { help: 'show where HEAD points' },
    getUrl: { help: 'only print the address' },
    quiet: QUIET,
    exitCode: { help: 'end with 2 where none matches' },
  },
  *run(repo, { heads, tags, refs: onlyRefs, symref, getUrl, quiet, exitCode }, [given, ...patterns]) {
    const remote = given ?? defaultRemote(repo);
    if (getUrl) return repo.print(`${urlOf(repo, remote)}\n`);
    const { refs, peeled, head } = yield* connect(repo, urlOf(repo, remote));
    if (given === undefined && !quiet) repo.tell(`From ${urlOf(repo, remote)}`);
    const all = [...refs].flatMap(([ref, oid]) => [
      [ref, oid],
      ...(peeled.has(ref) ? [[`${ref}^{}`, `${peeled.get(ref)}`]] : []),
    ]);
    const found = all.filter(
      ([ref]) =>
        !(onlyRefs && /^HEAD$|\^/.test(ref)) &&
        ((!heads && !tags) || (heads && ref.startsWith('refs/heads/')) || (tags && kindOf(ref) === 'tag')) &&
        (patterns.length === 0 || patterns.some((pattern) => compileGlob(`*/${pattern}`).matches(`/${ref}`))),
    );
    repo.print(
      lines(found, ([ref, oid]) => `${symref && head && ref === 'HEAD' ? `ref: ${head}\tHEAD\n` : ''}${oid}\t${ref}`),
    );
    return exitCode && found.length === 0 ? 2 : 0;
  },
});
