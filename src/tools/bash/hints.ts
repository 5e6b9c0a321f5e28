import type { ExecResult } from '../../sandbox/index.ts';

const INSTEAD: readonly (readonly [RegExp, string])[] = [
  [
    /^(vim?|nvim|nano|pico|emacs|ed|code)$/,
    'There is no interactive editor: use update_file, sed -i, or cat > FILE <<EOF.',
  ],
  [/^(h?top|btop)$/, 'There is no interactive process viewer: use ps aux.'],
  [/^(man|info)$/, 'There are no manual pages: use NAME --help.'],
  [/^watch$/, 'Use a loop with sleep instead.'],
  [/^(tmux|screen)$/, 'Run long commands in the background instead.'],
  [/^(sudo|su|doas)$/, 'There is no root user: run the command without it.'],
  [/^(apt(-get)?|apk|yum|dnf|brew|dpkg)$/, 'System packages cannot be installed.'],
  [/^(perl|ruby)$/, 'Use sed, awk or python3 instead.'],
];

const CRLF_HINT = "The script has CRLF line ends. Convert it with: sed -i 's/\\r$//' FILE";

/** A short note for each failure whose cause is plain. */
export function hintsFor(
  { missingPrograms, stderr, output, timedOut, exitCode }: ExecResult,
  timeoutMs: number,
  canBackground: boolean,
): string[] {
  const hints = new Set<string>();
  if (/\\r'|\r: |\r': /.test(stderr) || /\$'.*\\r': command not found/.test(output)) hints.add(CRLF_HINT);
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
