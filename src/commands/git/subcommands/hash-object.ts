import { UsageError } from '../../../kernel/index.ts';
import { decode } from '../../../text/codec.ts';
import { fatal } from '../errors.ts';
import { listedPaths } from '../options.ts';
import { hashObject } from '../store/objects.ts';
import { OBJECT_TYPES } from '../store/pack-data.ts';
import { defineSubcommand } from '../subcommand.ts';
import { toStored } from '../work/conversion.ts';

const LOOKS = { commit: /^tree [\da-f]{40}\n/, tag: /^object [\da-f]{40}\ntype /, tree: /^$|^\d+ [^\0]+\0/ };

export const hashObjects = defineSubcommand({
  name: 'hash-object',
  summary: 'Compute the ids of files.',
  usage: '[FILE]...',
  needs: 'nothing',
  options: {
    write: { short: 'w', long: false, help: 'store the objects' },
    type: { short: 't', long: false, value: 'TYPE', choices: OBJECT_TYPES, help: 'make objects of TYPE' },
    noFilters: { help: 'convert no line ends' },
    stdin: { help: 'read standard input' },
    stdinPaths: { help: 'read the names of the files from standard input' },
    path: { value: 'PATH', help: 'convert the content as for this file' },
    literally: { help: 'check nothing about the content' },
  },
  *run(repo, { write, type = 'blob', noFilters, stdin, stdinPaths, path: asPath, literally }, operands) {
    if (write) repo.checkExists();
    if ((stdinPaths && (stdin || asPath || operands.length > 0)) || (asPath && noFilters))
      throw new UsageError('these options cannot be used together');
    const listed = stdinPaths ? listedPaths(yield* repo.proc.stdin.readAllText(), false) : operands;
    for (const path of stdin ? ['-', ...listed] : listed) {
      const input = yield* repo.proc.open(path);
      const content = [yield* input.readAll()];
      const isCorrupt = type !== 'blob' && !literally && !LOOKS[type].test(decode(content[0]));
      if (isCorrupt) throw fatal(`corrupt ${type}`);
      const converts = type === 'blob' && (asPath || path !== '-') && !noFilters && repo.exists && !repo.isBare;
      const blocks = converts ? yield* toStored(repo, repo.prefix + (asPath ?? path), content) : content;
      repo.print(`${yield* (write ? repo.objects.write(type, blocks) : hashObject(repo.proc, type, blocks))}\n`);
      input.close();
    }
  },
});
