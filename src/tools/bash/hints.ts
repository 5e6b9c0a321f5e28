import type { ExecResult } from '../../sandbox/index.ts';

const INSTEAD: readonly (readonly [RegExp, string])[] = [
  [
    /^(vim?|nvim|nano|pico|emacs|ed|code)$/,
    'There is no interactive editor: use update_file, sed -i, or cat > FILE <<EOF.',
  ],
  [/^(h?top|btop)$/, 'There is no interactive process viewer: use ps aux.'],
  [/^(man|info)$/, 'There are no manual pages: use NAME --help.'],
  [/^(tmux|screen)$/, 'Run long commands in the background instead.'],
  [/^(sudo|su|doas)$/, 'There is no root user: run the command without it.'],
  [
    /^(apt(-get)?|apk|yum|dnf|brew|dpkg)$/,
    'System packages cannot be installed: use pip or npm. `ls /usr/bin` lists the programs here.',
  ],
  [/^perl$/, 'For perl -pe or -pi -e use sed -E or sed -Ei, for -ne grep -P or awk, and for a script python3.'],
  [/^(ruby|php|lua)$/, 'Use sed, awk, python3 or node instead.'],
  [
    /^(g?cc|[gc]\+\+|clang(\+\+)?|ld|cmake|rustc|cargo|go|javac?)$/,
    'There is no compiler: use python3 or node, or run a program already built for WASI as ./NAME.wasm.',
  ],
  [/^(docker(-compose)?|podman)$/, "There are no containers: run the Dockerfile's commands here, with pip or npm."],
  [/^(systemctl|service)$/, 'There are no services: start the server in the background.'],
  [/^(yarn|pnpm|bun|deno)$/, 'Use npm, npx and node instead.'],
  [/^(uvx?|poetry|pipx|conda)$/, 'Use pip and python3 instead.'],
  [/^(psql|mysql)$/, 'There is no database server: use sqlite3.'],
  [/^(ssh|scp|sftp|ftp|ping|telnet)$/, 'Other hosts can be reached only over HTTP: use curl, wget or git.'],
  [/^rsync$/, 'Use cp -a, or cp -au for newer files only.'],
  [/^(netstat|lsof)$/, 'Use ss -ltnp for ports, and ps aux for processes.'],
  [/^(fd|fdfind|locate|ag|ack)$/, 'Use find or rg instead.'],
];

const CRLF_HINT = "The script has CRLF line ends. Convert it with: sed -i 's/\\r$//' FILE";

/** A short note for each failure whose cause is plain. */
export function hintsFor(
  { missingPrograms, stderr, output, timedOut, exitCode }: ExecResult,
  timeoutMs: number,
  canBackground: boolean,
): string[] {
  const hints = new Set<string>();
  if (/\\r'|\r: |\r': /.test(stderr) || output.includes("\\r': command not found")) hints.add(CRLF_HINT);
  // A probe that failed quietly, or that the script got past, needs no advice.
  const reported = missingPrograms.filter((name) => exitCode === 127 || output.includes(`${name}: command not found`));
  for (const name of reported.slice(0, 3)) {
    const advice = INSTEAD.find(([names]) => names.test(name))?.[1] ?? '`ls /usr/bin` lists what is.';
    hints.add(name.endsWith('\r') ? CRLF_HINT : `${name} is not installed. ${advice}`);
  }
  if (timedOut)
    hints.add(
      `Timed out after ${timeoutMs / 1000} s. Allow more time, or ${canBackground ? 'set run_in_background' : 'run it with & and a log file'}.`,
    );
  return [...hints];
}
