// Runs a script under this machine's GNU bash. bubblewrap gives it a world like a new sandbox's: the user `user`, an
// empty /workspace, no network, and nothing of the machine but a read-only /usr.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const TIME_LIMIT_SECONDS = 30;

const ENVIRONMENT = {
  HOME: '/home/user',
  USER: 'user',
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  SHELL: '/bin/bash',
  PATH: '/usr/local/bin:/usr/bin:/bin',
};

function createEtc() {
  const folder = mkdtempSync(join(tmpdir(), 'tabshell-record-'));
  writeFileSync(join(folder, 'passwd'), 'root:x:0:0::/root:/bin/bash\nuser:x:1000:1000::/home/user:/bin/bash\n');
  writeFileSync(join(folder, 'group'), 'root:x:0:\nuser:x:1000:\n');
  mkdirSync(join(folder, 'alternatives'));
  return folder;
}

const isolation = (etc) =>
  [
    ['--unshare-all', '--new-session', '--die-with-parent'],
    ['--hostname', 'localhost', '--uid', '1000', '--gid', '1000'],
    ['--ro-bind', '/usr', '/usr', '--ro-bind', etc, '/etc'],
    // On Debian, awk and others are links that lead through this folder.
    ['--ro-bind-try', '/etc/alternatives', '/etc/alternatives'],
    ['bin', 'lib', 'lib64'].flatMap((name) =>
      existsSync(`/usr/${name}`) ? ['--symlink', `usr/${name}`, `/${name}`] : [],
    ),
    ['/usr/local', '/tmp', '/home/user', '/workspace'].flatMap((folder) => ['--tmpfs', folder]),
    ['--proc', '/proc', '--dev', '/dev', '--chdir', '/workspace'],
  ].flat();

/** Node gives a child sockets for its output, but a script can open /dev/stdout and /dev/stderr only if they are pipes. */
const WITH_PIPES = 'umask 022; exec "$@" > >(cat) 2> >(cat >&2)';

/**
 * Gives `stdout` and `stderr` as buffers, and `exitCode`. Throws if the script passes the time limit.
 * `shiftsProcessIds` starts one more process first, so that the script's processes get other numbers.
 */
export function runInRealBash(script, { shiftsProcessIds = false } = {}) {
  const etc = createEtc();
  try {
    const parent = shiftsProcessIds ? ['timeout', '--foreground', '1h'] : [];
    const command = ['bwrap', ...isolation(etc), ...parent, 'env', '-u', 'SHLVL', '-u', '_', 'bash', '-c', script];
    const { stdout, stderr, status, error } = spawnSync('bash', ['--norc', '-c', WITH_PIPES, 'bash', ...command], {
      env: ENVIRONMENT,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: TIME_LIMIT_SECONDS * 1000,
      killSignal: 'SIGKILL',
    });
    if (error?.code === 'ETIMEDOUT') throw new Error(`it runs for more than ${TIME_LIMIT_SECONDS} seconds`);
    if (error?.code === 'ENOBUFS') throw new Error('it prints too much');
    if (error) throw error;
    return { stdout, stderr, exitCode: status };
  } finally {
    rmSync(etc, { recursive: true });
  }
}
