import { archives, digests } from './archives.js';
import { files } from './files.js';
import { git } from './git.js';
import { jq, node, python, sqlite } from './guests.js';
import { later } from './later.js';
import { shell, spawn } from './shell.js';
import { bytes, compare, records, search, text } from './text.js';

const GROUPS = {
  shell,
  spawn,
  search,
  text,
  records,
  bytes,
  compare,
  files,
  digests,
  archives,
  git,
  jq,
  sqlite,
  python,
  node,
  later,
};

/**
 * Each group maps a name to a script, or to `{ setUp, script, check }`. Only the script is timed, and it must give the
 * same result each time it runs. `$N` is 100,000 times the scale. What the script prints, and the file `out` if it or
 * the check writes one, must equal GNU bash's before its time counts.
 */
export function workloads(scale) {
  const withSize = (script) => script && `N=${Math.round(100_000 * scale)}; ${script}`;
  return Object.entries(GROUPS).flatMap(([group, rows]) =>
    Object.entries(rows).map(([name, row]) => ({
      group,
      name,
      setUp: withSize(row.setUp),
      script: withSize(row.script ?? row),
      check: row.check,
    })),
  );
}
