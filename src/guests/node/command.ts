import { resolvePath } from '../../fs/paths.ts';
import { CommandError, defineCommand, type Process, readText } from '../../kernel/index.ts';
import { runGuest } from '../engine/run.ts';
import { loadEnvFiles } from './env-file.ts';
import { type Main, NEEDS_WEBCONTAINER, NODE_VERSION, type NodeRequest } from './protocol.ts';
import { findTestFiles } from './testing/find.ts';
import { runTestFiles } from './testing/run.ts';

/** These ask for what the local node does anyway, or tune what it does not have. */
const WITHOUT_EFFECT =
  /^--(no-warnings|no-deprecation|trace-(warnings|uncaught)|enable-source-maps|experimental-(strip|transform)-types|unhandled-rejections=throw|max-old-space-size=\d+|test-concurrency=\d+)$/;
const TAKES_VALUE = /^(-[epr]|-pe|--(eval|print|require|import|env-file|input-type|test-reporter|test-name-pattern))$/;

/** Options end at the script's name. `-p` is a flag that may also take the place of `-e`. */
function rewrite(args: readonly string[]): string[] {
  const options: string[] = [];
  let i = 0;
  for (; args[i]?.startsWith('-') && args[i] !== '-' && args[i] !== '--'; i++) {
    const arg = args[i];
    if (WITHOUT_EFFECT.test(arg)) continue;
    if (arg === '-v' || arg === '--version') options.push('-v');
    else if (arg === '-h') options.push('--help');
    else if (arg === '-pe') options.push('-p', '-e', ...args.slice(++i, i + 1));
    else if (arg !== '-p' && arg !== '--print')
      options.push(arg, ...(TAKES_VALUE.test(arg) ? args.slice(++i, i + 1) : []));
    else options.push('-p', ...(args[i + 1] === undefined || /^-[-a-z]/.test(args[i + 1]) ? [] : ['-e', args[++i]]));
  }
  return i > args.length ? options : [...options, '--', ...args.slice(args[i] === '--' ? i + 1 : i)];
}

/** What NODE_OPTIONS asks for. */
function inheritedPreloads({ env }: Process): string[] {
  const words = env.get('NODE_OPTIONS')?.matchAll(/(?:-r\s+|--require[\s=]+)(?:"([^"]*)"|(\S+))|\S+/g) ?? [];
  return [...words].flatMap(([word, quoted, bare]) => {
    if (/^--(import|(experimental-)?loader)\b/.test(word)) throw new CommandError(`${word} ${NEEDS_WEBCONTAINER}`, 9);
    return quoted ?? bare ?? [];
  });
}

export const node = defineCommand({
  name: 'node',
  summary: 'Run JavaScript or TypeScript on QuickJS, with the common parts of Node and no network.',
  usage: '[OPTION]... [FILE | -e SOURCE | -] [ARGUMENT]...',
  usageStatus: 9,
  rewrite,
  options: {
    eval: { short: 'e', value: 'SOURCE', help: 'run SOURCE' },
    print: { short: 'p', help: 'print the value of SOURCE' },
    check: { short: 'c', help: 'check the syntax, and run nothing' },
    require: { short: 'r', value: 'MODULE', repeats: true, help: 'load MODULE first' },
    envFile: { value: 'FILE', repeats: true, help: 'take variables from FILE' },
    inputType: { value: 'TYPE', choices: ['module', 'commonjs'], help: 'take SOURCE as a module or commonjs' },
    test: { help: 'run the given test files, or all that are found' },
    testReporter: { value: 'NAME', choices: ['tap', 'spec'], help: 'report as tap or spec' },
    testNamePattern: { value: 'REGEXP', repeats: true, help: 'run only tests with a matching name' },
    v: { short: 'v', long: false, help: 'print the version of Node that it follows' },
  },
  missing: ['-i', '--interactive', '--watch', '--import', '--loader', '--inspect', '--experimental-test-coverage'],
  *run(proc, options, operands) {
    if (options.v) return proc.stdout.print(`v${NODE_VERSION}\n`);
    const { print, check: checkOnly, inputType: type } = options;
    const { testNamePattern: testNamePatterns } = options;
    loadEnvFiles(proc, options.envFile);
    const preloads = [...inheritedPreloads(proc), ...options.require];
    const testReporter = options.testReporter ?? (proc.stdout.file.terminal ? 'spec' : 'tap');
    if (options.test) {
      const flags = [
        ...options.require.flatMap((name) => ['-r', name]),
        ...testNamePatterns.map((pattern) => `--test-name-pattern=${pattern}`),
      ];
      return yield* runTestFiles(proc, yield* findTestFiles(proc, operands), testReporter, flags);
    }
    let argv = operands;
    let main: Main;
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
    const request = { main, argv, preloads, testReporter, testNamePatterns };
    return yield* runGuest<NodeRequest>(proc, 'node', request);
  },
});
