import { resolvePath } from '../../fs/paths.ts';
import { CommandError, defineCommand, type Process, readText } from '../../kernel/index.ts';
import { runGuest } from '../engine/run.ts';
import { loadEnvFiles } from './env-file.ts';
import { type MainScript, NEEDS_WEBCONTAINER, NODE_VERSION, type NodeRequest } from './protocol.ts';
import { findTestFiles } from './testing/find.ts';
import { runTestFiles } from './testing/run.ts';

/** Options that are accepted and ignored: they ask for what this node does anyway, or tune what it does not have. */
const WITHOUT_EFFECT =
  /^--(no-warnings|no-deprecation|disable-warning=.*|trace-(warnings|uncaught|deprecation)|enable-source-maps|experimental-(strip-types|transform-types|json-modules|modules|require-module|detect-module|fetch|import-meta-resolve)|unhandled-rejections=(throw|strict)|(max[-_]old[-_]space|max[-_]semi[-_]space|stack)[-_]size=\d+|test-concurrency=\d+)$/;
const TAKES_VALUE =
  /^(-[eprC]|-pe|--(eval|print|require|import|conditions|env-file|input-type|test-reporter|test-name-pattern))$/;

const SPELLINGS: Readonly<Record<string, string>> = { '--version': '-v', '-h': '--help' };

/** Options end at the script's name. `-p` is a flag that may also take the place of `-e`. */
function rewrite(args: readonly string[]): string[] {
  const options: string[] = [];
  let i = 0;
  for (; args[i]?.startsWith('-') && args[i] !== '-' && args[i] !== '--'; i++) {
    const arg = args[i];
    if (WITHOUT_EFFECT.test(arg)) continue;
    const next = args.slice(i + 1, i + 2);
    if (arg === '-p' || arg === '--print') {
      const isSourceNext = next.length > 0 && !/^-[-a-z]/.test(next[0]);
      options.push('-p', ...(isSourceNext ? ['-e', ...next] : []));
      if (isSourceNext) i++;
    } else if (TAKES_VALUE.test(arg)) {
      options.push(...(arg === '-pe' ? ['-p', '-e'] : [arg]), ...next);
      i++;
    } else options.push(SPELLINGS[arg] ?? arg);
  }
  // An option lacks its value. Adding `--` would give it one.
  return i > args.length ? options : [...options, '--', ...args.slice(args[i] === '--' ? i + 1 : i)];
}

/** The values that NODE_OPTIONS gives to one option. */
function inherited({ env }: Process, option: RegExp): string[] {
  const words =
    env.get('NODE_OPTIONS')?.matchAll(/(-[rC]|--(?:require|import|conditions))[\s=]+(?:"([^"]*)"|(\S+))|\S+/g) ?? [];
  return [...words].flatMap(([word, name, quoted, bare]) => {
    if (/^--(experimental-)?loader\b/.test(word)) throw new CommandError(`${word} ${NEEDS_WEBCONTAINER}`, 9);
    return name && option.test(name) ? (quoted ?? bare) : [];
  });
}

export const node = defineCommand({
  name: 'node',
  summary: 'Run JavaScript or TypeScript, as Node 20 does.',
  usage: '[OPTION]... [FILE | -e SOURCE | -] [ARGUMENT]...',
  usageStatus: 9,
  rewrite,
  options: {
    eval: { short: 'e', value: 'SOURCE', help: 'run SOURCE' },
    print: { short: 'p', help: 'print the value of SOURCE' },
    check: { short: 'c', help: 'check the syntax, and run nothing' },
    require: { short: 'r', value: 'MODULE', repeats: true, help: 'load MODULE first' },
    import: { value: 'MODULE', repeats: true, help: 'import MODULE first' },
    conditions: { short: 'C', value: 'NAME', repeats: true, help: 'also take exports under the condition NAME' },
    envFile: { value: 'FILE', repeats: true, help: 'take variables from FILE' },
    inputType: { value: 'TYPE', choices: ['module', 'commonjs'], help: 'take SOURCE as a module or commonjs' },
    test: { help: 'run the given test files, or all that are found' },
    testReporter: { value: 'NAME', choices: ['tap', 'spec'], help: 'report as tap or spec' },
    testNamePattern: { value: 'REGEXP', repeats: true, help: 'run only tests with a matching name' },
    v: { short: 'v', long: false, help: 'print the version of Node that it follows' },
  },
  missing: ['-i', '--interactive', '--watch', '--loader', '--inspect', '--experimental-test-coverage'],
  *run(proc, options, operands) {
    if (options.v) return proc.stdout.print(`v${NODE_VERSION}\n`);
    const { print, check: checkOnly, inputType: type } = options;
    const { testNamePattern: testNamePatterns } = options;
    loadEnvFiles(proc, options.envFile);
    const preloads = [...inherited(proc, /^-r|require/), ...options.require];
    const imports = [...inherited(proc, /import/), ...options.import];
    const conditions = [...inherited(proc, /^-C|conditions/), ...options.conditions];
    const testReporter = options.testReporter ?? (proc.stdout.file.terminal ? 'spec' : 'tap');
    if (options.test) {
      const flags = [
        ...options.require.flatMap((name) => ['-r', name]),
        ...options.import.flatMap((name) => ['--import', name]),
        ...testNamePatterns.map((pattern) => `--test-name-pattern=${pattern}`),
      ];
      return yield* runTestFiles(proc, yield* findTestFiles(proc, operands), testReporter, flags);
    }
    let argv = operands;
    let main: MainScript;
    if (options.eval !== undefined) {
      main = { kind: 'source', name: '[eval]', source: options.eval, print, checkOnly, type };
    } else if (operands.length > 0 && operands[0] !== '-') {
      const path = resolvePath(proc.fs.getcwd(), operands[0]);
      argv = [path, ...operands.slice(1)];
      main = path.startsWith('/dev/')
        ? {
            kind: 'source',
            name: '[stdin]',
            source: yield* readText(proc, path),
            print,
            checkOnly,
            type,
          }
        : { kind: 'file', path, checkOnly };
    } else if (operands.length === 0 && proc.stdin.file.terminal) {
      throw new CommandError('there is no interactive prompt: give a file, or use -e or -p');
    } else main = { kind: 'source', name: '[stdin]', source: yield* proc.stdin.readAllText(), print, checkOnly, type };
    const execArgv = proc.argv.slice(1, proc.argv.length - operands.length).filter((arg) => arg !== '--');
    const terminal = proc.call.terminal?.terminal;
    const size = terminal && { columns: terminal.columns, rows: terminal.rows };
    const request = {
      main,
      argv,
      execArgv,
      preloads,
      imports,
      conditions,
      testReporter,
      testNamePatterns,
      ppid: proc.ppid,
      size,
    };
    return yield* runGuest<NodeRequest>(proc, 'node', request);
  },
});
