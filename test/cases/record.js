// `npm run record` fills in the results of the cases that have none, from GNU bash. See README.md in this folder.
import { isUtf8 } from 'node:buffer';
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { caseFilesUnder } from './files.js';
import { formatCases, parseCases } from './format.js';
import { runInRealBash } from './real-bash.js';

const USAGE = 'Usage: npm run record -- [--again] [FILE.cases]...';
const MAX_OUTPUT_BYTES = 20_000;

/** The programs that a plain Debian lacks, by where to get them. */
const PACKAGES = {
  bc: 'bc',
  bsdextrautils: 'column hd hexdump',
  binutils: 'strings',
  bzip2: 'bunzip2 bzcat bzip2',
  curl: 'curl',
  dos2unix: 'dos2unix unix2dos',
  file: 'file',
  gawk: 'awk gawk',
  'gettext-base': 'envsubst',
  git: 'git',
  jq: 'jq',
  less: 'less',
  make: 'make',
  'netcat-openbsd': 'nc',
  nodejs: 'node',
  npm: 'npm npx',
  openssl: 'openssl',
  patch: 'patch',
  procps: 'free pgrep pkill ps uptime watch',
  python3: 'python3',
  ripgrep: 'rg',
  sqlite3: 'sqlite3',
  tree: 'tree',
  unzip: 'unzip zipinfo',
  wget: 'wget',
  xxd: 'xxd',
  'xz-utils': 'unxz xz xzcat',
  zip: 'zip',
  zstd: 'unzstd zstd zstdcat',
};
const SOURCES = [
  ...Object.entries(PACKAGES).flatMap(([name, programs]) =>
    programs.split(' ').map((program) => [program, `apt-get install ${name}`]),
  ),
  ['yq', "put Mike Farah's yq in /usr/bin"],
];

/** Other programs go by these names too, so being there is not enough. */
const PROBES = { awk: 'awk --version | grep GNU', yq: 'yq --version | grep mikefarah' };

function checkIsolation() {
  const { exitCode, stderr } = runInRealBash('true');
  if (exitCode === 127) throw new Error('Recording needs Linux and the program bwrap: apt-get install bubblewrap');
  if (exitCode !== 0) throw new Error(`bubblewrap cannot isolate a script on this machine: ${stderr}`);
}

const findMissingPrograms = () =>
  SOURCES.filter(([program]) => runInRealBash(PROBES[program] ?? `type -P ${program}`).exitCode !== 0);

/** Gives a script's results, or throws the reason why it cannot be a case. */
function record(script, missingPrograms) {
  const words = new Set(script.match(/[\w.-]+/g));
  const needed = missingPrograms.filter(([program]) => words.has(program));
  if (needed.length > 0)
    throw new Error(`it names missing programs: ${needed.map(([name, source]) => `${name} (${source})`).join(', ')}`);

  const first = runInRealBash(script);
  const second = runInRealBash(script, { shiftsProcessIds: true });
  if (first.exitCode !== second.exitCode) throw new Error('its status differs between two runs');
  for (const stream of ['stdout', 'stderr']) {
    if (!first[stream].equals(second[stream])) throw new Error(`its ${stream} differs between two runs`);
    if (!isUtf8(first[stream])) throw new Error(`its ${stream} is not UTF-8: pipe it through od`);
    if (first[stream].length > MAX_OUTPUT_BYTES)
      throw new Error(`its ${stream} is over ${MAX_OUTPUT_BYTES} bytes: pipe it through cksum`);
  }
  return { stdout: first.stdout.toString(), stderr: first.stderr.toString(), exitCode: first.exitCode };
}

function readCaseFile(path) {
  try {
    const bytes = readFileSync(path);
    if (!isUtf8(bytes)) throw new Error('it is not UTF-8');
    return { path, ...parseCases(bytes.toString()) };
  } catch (error) {
    throw new Error(`${path}: ${error.message}`);
  }
}

/** A case that cannot be recorded stays as it is, and makes the run fail. */
function recordFile(file, isDue, missingPrograms) {
  for (const one of file.cases.filter(isDue)) {
    try {
      Object.assign(one, record(one.script, missingPrograms));
    } catch (error) {
      console.error(`${file.path}: "${one.title}" was not recorded, because ${error.message}`);
      process.exitCode = 1;
      continue;
    }
    writeFileSync(file.path, formatCases(file));
    console.log(`${file.path}: recorded "${one.title}"`);
    for (const [, name] of one.stderr.matchAll(/(\S+): command not found$/gm))
      console.log(`  bash did not find ${name}. If the case needs it, install it and record again.`);
  }
}

function main() {
  const { values, positionals } = parseArgs({ options: { again: { type: 'boolean' } }, allowPositionals: true });
  if (values.again && positionals.length === 0) throw new Error(`--again needs the files to record again.\n${USAGE}`);
  const isDue = ({ exitCode }) => values.again || exitCode === undefined;
  const files = (positionals.length > 0 ? positionals : caseFilesUnder('test')).map(readCaseFile);
  if (!files.some(({ cases }) => cases.some(isDue))) return console.log('No case is waiting to be recorded.');
  checkIsolation();
  const missingPrograms = findMissingPrograms();
  for (const file of files) recordFile(file, isDue, missingPrograms);
}

try {
  main();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
