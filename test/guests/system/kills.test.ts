import fc from 'fast-check';
import { createSandbox } from 'tabshell';
import { afterAll, beforeAll, expect } from 'vitest';
import { property } from '../../support/property.ts';

// Each worker repeats one piece of work, and prints its number only when it is done. So all that is printed must last.
const FILES = {
  '/tmp/work.py': `import fcntl, os, sys
name = sys.argv[1]
for n in range(10**9):
    with open("lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with open(f"{name}.tmp", "w") as f: f.write(open("list").read() + f"{name}-{n}\\n")
        os.rename(f"{name}.tmp", "list")
    with open("log", "a") as f: f.write(f"{name}-{n}\\n")
    print(f"{name}-{n}", flush=True)`,
  '/tmp/work.sh': `for ((n = 0; ; n++)); do
    { flock 9; { cat list; echo "$1-$n"; } > "$1.tmp"; mv "$1.tmp" list; } 9> lock
    echo "$1-$n" >> log; echo "$1-$n"; sleep 0.002
  done`,
  '/tmp/work.js': `const fs = require('fs'), name = process.argv[2];
  for (let n = 0; ; n++) {
    fs.writeFileSync(name + '.tmp', name + '-' + n + '\\n');
    fs.renameSync(name + '.tmp', name + '-' + n + '.own');
    fs.appendFileSync('log', name + '-' + n + '\\n');
    console.log(name + '-' + n);
  }`,
  '/tmp/writer.py': `import sqlite3, sys
c = sqlite3.connect("d.db", timeout=60)
for n in range(10**9):
    with c: c.executemany("insert into t values (?, zeroblob(3000))", [(f"{sys.argv[1]}-{n}",)] * 3)
    print(f"{sys.argv[1]}-{n}", flush=True)`,
  '/tmp/writer.sh': `seq 100000 | sed "s/.*/insert into t select '$1-&', zeroblob(3000) from generate_series(1, 3); select '$1-&';/" |
    sqlite3 -bail -cmd '.timeout 60000' d.db`,
};
const WORKERS = ['python3 /tmp/work.py', 'bash /tmp/work.sh', 'node /tmp/work.js'];

let sandbox;
beforeAll(async () => {
  sandbox = await createSandbox({ files: FILES });
});
afterAll(() => sandbox.dispose());

async function linesOf(script) {
  const { stdout, stderr } = await sandbox.exec(script, { timeoutMs: 100_000 });
  expect(stderr).toBe('');
  return stdout.split('\n').slice(0, -1);
}

/** Starts each command, and kills all of it so long after it has finished its first piece of work. */
const runAndKill = (jobs) =>
  linesOf(
    `${jobs
      .map(
        ([command, delayMs, signal], index) => `{ setsid ${command} w${index} > /tmp/w${index} &
          until [ -s /tmp/w${index} ] || ! kill -0 $!; do sleep 0.01; done; sleep ${delayMs / 1000}; kill -${signal} -- -$!; wait; } 2>> /tmp/errors &`,
      )
      .join('\n')}
    wait; grep -vE 'Killed|Terminated' /tmp/errors >&2; cat /tmp/w?; rm /tmp/w? /tmp/errors`,
  );

const jobOf = (commands) => fc.tuple(fc.constantFrom(...commands), fc.nat(80), fc.constantFrom('KILL', 'TERM'));

property(
  'what guests and shell jobs have acknowledged outlasts their kills',
  [fc.array(jobOf(WORKERS), { minLength: 3, maxLength: 5 })],
  async (jobs) => {
    await linesOf('rm -f ./*; touch list log');
    const acknowledged = await runAndKill(jobs);
    const [log, kept] = [await linesOf('cat log'), await linesOf('cat list; find . -name "*.own" -exec cat {} +')];
    expect(acknowledged.length).toBeGreaterThanOrEqual(jobs.length);
    expect(acknowledged.filter((item) => !log.includes(item) || !kept.includes(item))).toEqual([]);
    expect(new Set(log).size).toBe(log.length);
  },
  4,
);

for (const mode of ['delete', 'wal']) {
  property(
    `50 kills of SQLite writers in ${mode} mode leave every committed row`,
    [fc.array(fc.tuple(fc.nat(40), fc.constantFrom('KILL', 'TERM')), { minLength: 5, maxLength: 5 })],
    async (kills) => {
      await linesOf(`rm -f ./*; sqlite3 d.db 'pragma journal_mode=${mode}; create table t(id, data)'`);
      const commandOf = (index) => (index === 0 ? 'python3 /tmp/writer.py' : 'bash /tmp/writer.sh');
      const acknowledged = await runAndKill(kills.map((kill, index) => [commandOf(index), ...kill]));
      const [check, ...rows] = await linesOf(
        `sqlite3 d.db 'pragma integrity_check; select id, count(*) from t group by id'`,
      );
      expect(check).toBe('ok');
      expect(acknowledged.length).toBeGreaterThanOrEqual(kills.length);
      expect(acknowledged.filter((id) => !rows.includes(`${id}|3`))).toEqual([]);
      expect(rows.filter((row) => !row.endsWith('|3'))).toEqual([]);
    },
    10,
  );
}
