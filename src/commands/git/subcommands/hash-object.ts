import { hashObject } from '../store/objects.ts';
import { OBJECT_TYPES } from '../store/pack-data.ts';
import { defineSubcommand } from '../subcommand.ts';
import { toStored } from '../work/line-ends.ts';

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
  },
  *run(repo, { write, type = 'blob', noFilters, stdin }, operands) {
    if (write) repo.checkExists();
    for (const path of stdin ? ['-', ...operands] : operands) {
      const input = yield* repo.proc.open(path);
      const content = [yield* input.readAll()];
      const converts = type === 'blob' && path !== '-' && !noFilters && repo.exists && !repo.isBare;
      const blocks = converts ? yield* toStored(repo, repo.prefix + path, content) : content;
      repo.print(`${yield* (write ? repo.objects.write(type, blocks) : hashObject(repo.proc, type, blocks))}\n`);
      input.close();
    }
  },
});
