import { CommandError, type Process } from '../../kernel/index.ts';

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|(['`])(.*?)\3|([^#\n]*))/gms;

/** Adds the variables of `--env-file`. A later file wins over an earlier one, and the environment over all. */
export function loadEnvFiles(proc: Process, paths: readonly string[]): void {
  const variables = paths.flatMap((path) => {
    if (!proc.fs.find(path)) throw new CommandError(`${path}: not found`, 9);
    const text = proc.fs.readText(path).replace(/^\ufeff|\r/g, '');
    return Array.from(
      text.matchAll(ASSIGNMENT),
      ([, name, double, , single, bare]) => [name, double?.replaceAll('\\n', '\n') ?? single ?? bare.trim()] as const,
    );
  });
  proc.env = new Map([...variables, ...proc.env]);
}
