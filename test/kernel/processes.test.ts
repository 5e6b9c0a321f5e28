import { expect, test } from 'vitest';
import { call, createPipe, defineCommand, Input } from '../../src/kernel/index.ts';
import { SIGCONT, SIGSTOP, SIGTERM } from '../../src/kernel/signals.ts';
import { SHELL_FAMILY } from '../../src/shell/programs.ts';
import { createKernel, runCommand, runTask } from '../support/kernel.ts';

test('a pipe holds its writer back, and ends it when the reader goes', async () => {
  const { stdout } = await runTask(function* (proc) {
    const { reader, writer } = createPipe();
    const input = new Input(proc, proc.adopt(reader), 'pipe');
    let written = 0;
    const child = proc.fork(
      function* (self) {
        for (; ; written++) yield* self.stdout.write(new Uint8Array(1024));
      },
      { stdout: writer },
    );
    yield* proc.sleep(20);
    input.close();
    proc.stdout.print(`${written} ${yield* proc.wait(child)}`);
    return 0;
  });
  expect(stdout).toBe('63 141');
});

test('a busy process can be stopped, continued and killed, and its clean-up runs', async () => {
  const seen = [];
  await runTask(function* (proc) {
    let turns = 0;
    const child = proc.fork(function* (self) {
      try {
        for (; ; turns++) if (self.due()) yield;
      } finally {
        seen.push('cleaned up');
      }
    });
    for (const signal of [SIGSTOP, SIGCONT]) {
      child.kill(signal);
      const before = turns;
      yield* proc.sleep(20);
      seen.push(turns > before);
    }
    child.kill(SIGTERM);
    seen.push(yield* proc.wait(child));
    return 0;
  });
  expect(seen).toEqual([false, true, 'cleaned up', 143]);
});

test("recursion on the scheduler's stack has no depth limit of JavaScript's", async () => {
  function* countDown(n) {
    return n === 0 ? 0 : 1 + (yield* call(countDown(n - 1)));
  }
  const { stdout } = await runTask(function* (proc) {
    proc.stdout.print(String(yield* countDown(100_000)));
    return 0;
  });
  expect(stdout).toBe('100000');
});

test('a bug in a command ends that process with a message, and gives its memory back', async () => {
  const buggy = defineCommand({
    name: 'buggy',
    summary: '',
    *run(proc) {
      proc.reserve(1000);
      throw new TypeError('oops');
    },
  });
  const kernel = createKernel();
  kernel.install({ names: ['buggy'], load: async () => ({ buggy }) });
  expect(await runCommand(['buggy'], { kernel })).toMatchObject({
    stderr: 'buggy: internal error: oops\n',
    exitCode: 1,
  });
  expect([kernel.usedMemory, (await runCommand(['cat'], { kernel, stdin: 'on' })).stdout]).toEqual([0, 'on']);
});

test.each(['late', 'late | late'])('a loop of short jobs stays under the limit while `%s` loads', async (job) => {
  const late = defineCommand({ name: 'late', summary: '', usage: '', options: {}, *run() {} });
  const load = () => new Promise((resolve) => setTimeout(resolve, 400, { late }));
  const kernel = createKernel({ limits: { processes: 300 }, families: [SHELL_FAMILY, { names: ['late'], load }] });
  const script = `for ((i = 0; i < 1000; i++)); do ${job} & done; wait; echo done`;
  expect(await runCommand(['bash', '-c', script], { kernel })).toMatchObject({
    stdout: 'done\n',
    stderr: '',
    exitCode: 0,
  });
});
