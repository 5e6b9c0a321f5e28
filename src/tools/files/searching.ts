// The tools that list and search. They run as commands in the sandbox, where a slow pattern can time out.
import type { Sandbox } from '../../sandbox/index.ts';
import { defineTextTool, type ExecuteOptions, type TextResult, type Tool } from '../tool.ts';
import { truncate, USUAL_TRUNCATION } from '../truncate.ts';

const FOLDER = {
  type: 'string',
  optional: true,
  description: 'Where to look; the starting directory by default.',
} as const;

async function search(
  sandbox: Sandbox,
  argv: string[],
  options: ExecuteOptions,
  whenEmpty: string,
): Promise<TextResult> {
  const { stdout, stderr, timedOut } = await sandbox.execFile(argv[0], argv.slice(1), { signal: options.abortSignal });
  if (timedOut) throw new Error('The search timed out.');
  if (stderr && !stdout) throw new Error(stderr.trimEnd());
  return { output: (await truncate(sandbox, stdout + stderr, USUAL_TRUNCATION)).text || whenEmpty };
}

export const listDirectoryTool = (sandbox: Sandbox): Tool<{ path?: string }, TextResult> =>
  defineTextTool({
    name: 'list_directory',
    readOnly: true,
    description: 'List a folder, hidden files too. A name that ends in / is a folder.',
    fields: { path: FOLDER },
    run: ({ path }, options) => search(sandbox, ['ls', '-1Ap', '--', path || '.'], options, 'The folder is empty.'),
  });

// The pattern stays data: unquoted expansion globs it, but runs nothing in it.
const GLOB_SCRIPT = `cd -- "$1" || exit; shift; shopt -s globstar nullglob extglob dotglob; IFS=
for pattern; do for path in $pattern; do [[ /$path/ != */.git/* && ( -e $path || -L $path ) ]] && printf '%s\\n' "$path"; done; done | sort -u`;

function withoutBraces(pattern: string): string[] {
  const [, before, choices, after] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  if (choices === undefined) return [pattern];
  const patterns = choices.split(',').flatMap((choice) => withoutBraces(before + choice + after));
  if (patterns.length > 1000) throw new Error('The pattern has too many alternatives.');
  return patterns;
}

export const globTool = (sandbox: Sandbox): Tool<{ pattern: string; path?: string }, TextResult> =>
  defineTextTool({
    name: 'glob',
    readOnly: true,
    description: 'Find files by a pattern such as src/**/*.{ts,tsx}.',
    fields: {
      pattern: { type: 'string', description: '* stays within a name, and ** goes through folders.' },
      path: FOLDER,
    },
    run: ({ pattern, path }, options) =>
      search(
        sandbox,
        ['bash', '-c', GLOB_SCRIPT, 'glob', path || '.', ...withoutBraces(pattern)],
        options,
        'No file matches.',
      ),
  });

export const grepTool = (
  sandbox: Sandbox,
): Tool<{ pattern: string; path?: string; glob?: string; ignore_case?: boolean; context?: number }, TextResult> =>
  defineTextTool({
    name: 'grep',
    readOnly: true,
    description: 'Search the contents of files with a regular expression. It skips what .gitignore lists.',
    fields: {
      pattern: { type: 'string', description: 'A regular expression, as ripgrep reads it.' },
      path: FOLDER,
      glob: { type: 'string', optional: true, description: 'Search only files that match this, such as *.py.' },
      ignore_case: { type: 'boolean', optional: true, description: 'Match upper and lower case alike.' },
      context: { type: 'integer', optional: true, above: -1, description: 'Lines to show around each match.' },
    },
    run({ pattern, path, glob, ignore_case: ignoreCase, context }, options) {
      const flags = [glob && `--glob=${glob}`, ignoreCase && '-i', context && `-C${context}`].filter(
        (flag) => typeof flag === 'string' && flag !== '',
      );
      const argv = ['rg', '-nH', '--hidden', '--crlf', '--glob=!.git', ...flags, '-e', pattern, '--', path || '.'];
      return search(sandbox, argv as string[], options, 'No line matches.');
    },
  });
