import { readText } from '../../../kernel/index.ts';
import { addTrailer, formatTrailers, refuseTrailerSettings, spellTrailer, splitTrailers } from '../history/trailers.ts';
import { defineSubcommand } from '../subcommand.ts';

export const interpretTrailers = defineSubcommand({
  name: 'interpret-trailers',
  summary: 'Add trailers to messages, or list theirs.',
  usage: '[FILE]...',
  needs: 'nothing',
  options: {
    trailer: { value: 'KEY: VALUE', repeats: true, help: 'add a trailer' },
    ifExists: {
      value: 'ACTION',
      choices: ['addIfDifferentNeighbor', 'addIfDifferent', 'doNothing'],
      help: 'what to do where the key is there',
    },
    inPlace: { help: 'change the files' },
    onlyTrailers: { help: 'print only the trailers' },
    parse: { help: 'print only the trailers, each on one line' },
  },
  missing: ['--where', '--if-missing', '--trim-empty'],
  *run(repo, { trailer, ifExists, inPlace, onlyTrailers, parse }, files) {
    refuseTrailerSettings(repo);
    for (const file of files.length > 0 ? files : ['-']) {
      const [text, patch = ''] = (yield* readText(repo.proc, file)).split(/^(?=---(?:\s|$))(.*)/ms);
      let message = text;
      for (const line of trailer.map(spellTrailer)) {
        const rivals = splitTrailers(message, repo.commentChar).trailers.filter(
          ({ key }) => key?.toLowerCase() === line.split(':')[0].toLowerCase(),
        );
        const isThere = rivals.some(
          (one) => ifExists === 'doNothing' || (ifExists === 'addIfDifferent' && one.text === `${line}\n`),
        );
        if (!isThere) message = addTrailer(message, line, repo.commentChar);
      }
      const result =
        parse || onlyTrailers ? (formatTrailers(message, parse ? 'only,unfold' : 'only') ?? '') : message + patch;
      if (inPlace) repo.fs.writeFile(file, result);
      else repo.print(result);
    }
  },
});
