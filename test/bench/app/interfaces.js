// The other ways into the sandbox. Each row has a script that does the same job natively, and `run`, which is timed.
// What `run` gives must equal what the script prints.
import { createSandbox } from 'tabshell';
import { attachTerminal } from 'tabshell/terminal';
import { createBashTool, createFileTools } from 'tabshell/tools';
import { timeRuns } from './measure.js';

const EDIT = `sed -i '1{s/^x//;t;s/^/x/}' repo/pkg1/*/*`;
const COPY_ALL = 'd=$(mktemp -dp ..) && cp -r . $d && ls $d/repo | wc -l && rm -r $d';
const SEARCH = 'grep -r TODO repo | wc -l';

const count = (items) => `${items.length}\n`;
const textOf = async (tool, input) => (await tool.execute(input)).output;

async function countPackages(options) {
  const sandbox = await createSandbox(options);
  const packages = await sandbox.fs.readdir('repo');
  await sandbox.dispose();
  return count(packages);
}

async function searchMounted(source) {
  const sandbox = await createSandbox({ mounts: { '/workspace': { source } } });
  const { stdout } = await sandbox.exec(SEARCH, { timeoutMs: Infinity });
  await sandbox.dispose();
  return stdout;
}

/** `host` is left out where a row runs in both. */
export const INTERFACES = {
  'bash tool: a short command': {
    script: 'ls repo | wc -l',
    run: ({ bash }) => textOf(bash, { command: 'ls repo | wc -l' }),
  },
  'bash tool: an edit of many files, and their diff': {
    script: `cp -r repo/pkg1 was; ${EDIT}; diff -ru was repo/pkg1 | grep -c ^@@; rm -r was`,
    async run({ bash, sandbox }) {
      const before = await sandbox.checkpoint();
      await bash.execute({ command: EDIT });
      return count((await sandbox.diff(before)).filter(({ patch }) => patch.includes('@@')));
    },
  },
  'bash tool: a long output, cut and saved': {
    script: 'cat access.log | tee saved | tail -1; rm saved',
    run: async ({ bash, files }) => {
      const last = files['access.log'].slice(files['access.log'].lastIndexOf('\n10.') + 1);
      return (await textOf(bash, { command: 'cat access.log' })).includes(last) ? last : '';
    },
  },
  'exec: a long output': {
    script: 'wc -l < <(cat book.txt)',
    run: async ({ sandbox }) => count((await sandbox.exec('cat book.txt')).stdout.match(/\n/g)),
  },
  'read_file: lines of a large file': {
    script: `sed -n 4000,4099p access.log | grep -c ' /api/'; wc -l access.log > /dev/null`,
    run: async ({ tools }) =>
      count(
        (await textOf(tools.read_file, { path: 'access.log', start_line: 4000, end_line: 4099 })).match(/ \/api\//g),
      ),
  },
  'update_file: a line of a large file': {
    script: `sed -i 's/^id,region/ID,region/' sales.csv; sed -i 's/^ID,region/id,region/' sales.csv; head -c 2 sales.csv`,
    async run({ tools, sandbox }) {
      await tools.update_file.execute({ path: 'sales.csv', old_string: 'id,region', new_string: 'ID,region' });
      await tools.update_file.execute({ path: 'sales.csv', old_string: 'ID,region', new_string: 'id,region' });
      return (await sandbox.exec('head -c 2 sales.csv')).stdout;
    },
  },
  'glob tool': {
    script: `find repo -name '*17.ts' | wc -l`,
    run: async ({ tools }) => count((await textOf(tools.glob, { pattern: 'repo/**/*17.ts' })).match(/17\.ts/g)),
  },
  'grep tool': {
    script: `rg 'compute\\(99\\d\\)' repo | wc -l`,
    run: async ({ tools }) =>
      count((await textOf(tools.grep, { pattern: 'compute\\(99\\d\\)', path: 'repo' })).match(/compute\(99/g)),
  },
  'import: a new sandbox with all files': { script: COPY_ALL, run: ({ files }) => countPackages({ files }) },
  'snapshot, and a sandbox from it': {
    script: 'd=$(mktemp -dp ..) && tar -c . | tar -xC $d && ls $d/repo | wc -l && rm -r $d',
    run: async ({ sandbox }) => countPackages({ snapshot: await sandbox.snapshot() }),
  },
  'saving: all files to IndexedDB': {
    host: 'chromium',
    script: COPY_ALL,
    run: ({ files }) => countPackages({ files, persist: crypto.randomUUID() }),
  },
  'saving: a call that edits many files': {
    host: 'chromium',
    script: `${EDIT}; ls repo | wc -l`,
    prepare: async ({ files }) => ({ saved: await createSandbox({ files, persist: crypto.randomUUID() }) }),
    run: async ({ saved }) => (await saved.exec(`${EDIT}; ls repo | wc -l`)).stdout,
  },
  'mount: a new sandbox searches a folder': {
    host: 'node',
    script: SEARCH,
    run: ({ folder }) => searchMounted(folder),
  },
  'mount: a search again': {
    host: 'node',
    script: SEARCH,
    prepare: async ({ folder }) => ({ mounted: await createSandbox({ mounts: { '/workspace': { source: folder } } }) }),
    run: async ({ mounted }) => (await mounted.exec(SEARCH)).stdout,
  },
  'mount: a new sandbox searches a directory handle': {
    host: 'chromium',
    script: SEARCH,
    async prepare({ files }) {
      const handle = await (await navigator.storage.getDirectory()).getDirectoryHandle(crypto.randomUUID(), {
        create: true,
      });
      const sandbox = await createSandbox({ mounts: { '/workspace': { source: handle } } });
      const sources = Object.keys(files).filter((path) => path.startsWith('repo/'));
      await sandbox.fs.writeFiles(sources.map((path) => ({ path, content: files[path] })));
      await sandbox.writeBack('/workspace');
      await sandbox.dispose();
      return { handle };
    },
    run: ({ handle }) => searchMounted(handle),
  },
  'MCP: a call on a mounted folder': {
    host: 'node',
    script: 'ls repo | wc -l',
    prepare: async ({ connectMcp, folder }) => ({ client: await connectMcp(folder) }),
    run: async ({ client }) =>
      (await client.callTool({ name: 'bash', arguments: { command: 'ls repo | wc -l' } })).structuredContent.output,
  },
  // There is no native terminal to compare with, so `baseline` gives the same text straight to xterm.
  'xterm: a long output': {
    host: 'chromium',
    script: 'wc -l < book.txt',
    async prepare({ sandbox, files }) {
      const { Terminal } = await import('/node_modules/@xterm/xterm/lib/xterm.mjs');
      const [xterm, bare] = [new Terminal(), new Terminal()];
      for (const each of [xterm, bare]) each.open(document.body);
      const baseline = () => new Promise((resolve) => bare.write(files['book.txt'].replaceAll('\n', '\r\n'), resolve));
      return { xterm, terminal: attachTerminal(xterm, sandbox), baseline };
    },
    async run({ xterm, terminal }) {
      await terminal.type('cat book.txt; wc -l < book.txt');
      await new Promise((resolve) => xterm.write('', resolve));
      const { active } = xterm.buffer;
      const rows = [1, 0].map((back) => active.getLine(active.baseY + active.cursorY - back).translateToString(true));
      return `${rows.find((row) => /^\d+$/.test(row))}\n`;
    },
  },
};

/** Gives a function that times a row by its name. `given` has `files`, and under Node `folder` and `connectMcp`. */
export async function createInterfaceTimer(given) {
  const sandbox = await createSandbox({ files: given.files });
  const context = { ...given, sandbox, bash: createBashTool(sandbox), tools: createFileTools(sandbox) };
  return async (name, runs) => {
    const { prepare, run } = INTERFACES[name];
    const prepared = { ...context, ...(await prepare?.(context)) };
    const baselineMs = prepared.baseline && (await timeRuns(runs, prepared.baseline)).ms;
    return { ...(await timeRuns(runs, () => run(prepared))), baselineMs };
  };
}
