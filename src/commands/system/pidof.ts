import { baseName } from '../../fs/paths.ts';
import { defineCommand, type Process } from '../../kernel/index.ts';
import { allProcesses, readList } from './process-facts.ts';

export const pidof = defineCommand({
  name: 'pidof',
  summary: 'Print the ids of the processes that run some programs, newest first.',
  usage: '[OPTION]... PROGRAM...',
  options: {
    singleShot: { short: 's', help: 'print one id for each program' },
    quiet: { short: 'q', long: false, help: 'print nothing' },
    scripts: { short: 'x', long: false, help: 'find scripts too' },
    omitPid: {
      short: 'o',
      value: 'PIDS',
      parse: readList,
      repeats: true,
      help: 'leave out these; %PPID is the caller',
    },
    separator: { short: 'Sd', value: 'TEXT', default: ' ', help: 'put this between ids' },
  },
  *run(proc, { singleShot, quiet, scripts, omitPid, separator }, programs) {
    const omitted = omitPid.flat().map((id) => (id === '%PPID' ? proc.ppid : Number(id)));
    const candidates = allProcesses(proc)
      .filter(({ pid }) => !omitted.includes(pid))
      .reverse();
    const runs = ({ argv, title }: Process, name: string): boolean =>
      baseName(argv[0]) === name || (scripts && title === name);
    const ids = programs.flatMap((program) =>
      candidates
        .filter((one) => runs(one, baseName(program)))
        .slice(0, singleShot ? 1 : undefined)
        .map(({ pid }) => pid),
    );
    if (ids.length > 0 && !quiet) proc.stdout.print(`${ids.join(separator)}\n`);
    return ids.length > 0 ? 0 : 1;
  },
});
