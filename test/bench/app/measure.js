export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median time of some runs, and what they printed if they agree. */
export async function timeRuns(runs, run) {
  const times = [];
  const outputs = new Set();
  for (let i = 0; i < runs; i++) {
    const started = performance.now();
    outputs.add(await run());
    times.push(performance.now() - started);
  }
  return { ms: median(times), output: outputs.size === 1 ? [...outputs][0] : undefined };
}

/** The mean time of a call that does next to nothing. */
export async function timeTrivialCall(open) {
  const shell = await open({});
  const hundredCalls = async () => {
    for (let i = 0; i < 100; i++) await shell.run('echo hi');
  };
  const { ms } = await timeRuns(15, hundredCalls);
  await shell.close();
  return ms / 100;
}

/** Times one workload with `run`, a function from a script to what it prints. The output includes a digest of `out`. */
export async function timeWorkload(run, { setUp = ':', script, check = ':' }, runs) {
  await run(`: > out\n${setUp}`);
  const { ms, output } = await timeRuns(runs, () => run(script));
  return { ms, output: `${output}${await run(`${check}\nmd5sum < out`)}` };
}

/** Gives a function that times one workload. A peer gets a new shell each time, since it counts commands over a shell's life. */
export function createTimer(open, files, keepsShell) {
  let shell;
  return async (workload, runs) => {
    shell ??= await open(files);
    const result = await timeWorkload((script) => shell.run(script).catch(String), workload, runs);
    if (!keepsShell) {
      await shell.close();
      shell = undefined;
    }
    return result;
  };
}
