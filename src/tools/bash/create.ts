import { check, checkKeys } from '../../sandbox/host/arguments.ts';
import type { FileChange, Sandbox } from '../../sandbox/index.ts';
import { parseInput, type Schema, schemaOf } from '../schema.ts';
import type { ReportsChanges, Tool } from '../tool.ts';
import { endLine } from '../truncate.ts';
import { PROFILES, type Profile, type ProfileName, type ProfileTypes } from './profiles.ts';
import { DESTRUCTIVE_RULES, type GuardRule } from './rules.ts';
import { type BashOutcome, type BashRequest, BashRunner, plainOutcome, type RunnerSettings } from './runner.ts';

export interface BashToolOptions<Name extends ProfileName = ProfileName> {
  /** `persistent` by default. Every option below defaults to what the profile says. */
  readonly profile?: Name;
  readonly name?: string;
  readonly timeoutSeconds?: number;
  /** The lines kept of long output: `maxLines` in all, or the start and the end one by one. */
  readonly maxLines?: number;
  readonly headLines?: number;
  readonly tailLines?: number;
  readonly maxBytes?: number;
  /** The model's context in tokens, of which `strict` allows output a quarter. */
  readonly contextLength?: number;
  readonly maxCommandLength?: number;
  /** `false` drops the built-in rules. */
  readonly guard?: boolean;
  /** More things to refuse, or to ask about. */
  readonly rules?: readonly GuardRule[];
  /** Asked before each command that no rule refuses. */
  readonly approve?: RunnerSettings['approve'];
}

export interface BashTool<Input = ProfileTypes['persistent']['input'], Output = ProfileTypes['persistent']['output']>
  extends Tool<Input, Output> {
  /** The shape of a result, for MCP. */
  readonly resultSchema: Schema<Output>;
  /** What a wrapper such as `withRecovery` builds on. */
  readonly parts: {
    readonly runner: BashRunner;
    /** The request in an input, or the text that says what is wrong with it. */
    parse(input: unknown): BashRequest | string;
    present(outcome: BashOutcome): Output;
  };
}

export const BAD_INPUT = 2;
const NUMERIC_OPTIONS = [
  'timeoutSeconds',
  'maxLines',
  'headLines',
  'tailLines',
  'maxBytes',
  'contextLength',
  'maxCommandLength',
] as const;
const CHANGES_SHOWN = 8;

function checkOptions(sandbox: Sandbox, options: BashToolOptions): void {
  check(typeof sandbox?.exec === 'function', 'sandbox', 'what createSandbox gives');
  checkKeys(options, 'options', ['profile', 'name', 'guard', 'rules', 'approve', ...NUMERIC_OPTIONS]);
  check(
    Object.hasOwn(PROFILES, options.profile ?? 'persistent'),
    'profile',
    `one of ${Object.keys(PROFILES).join(', ')}`,
  );
  for (const name of NUMERIC_OPTIONS)
    check(typeof (options[name] ?? 1) === 'number' && (options[name] ?? 1) > 0, name, 'a number above 0');
}

function describe(sandbox: Sandbox, usageNote: string, { maxCommandLength }: RunnerSettings): string {
  const { cwd, network, programs } = sandbox;
  return [
    `Run a command in a sandbox with bash 5.2 and GNU-style tools. The working directory starts at ${cwd}. ${usageNote}`,
    `Standard input is empty and there is no terminal. Long output is cut, and saved whole to a file that the result names.`,
    ...(maxCommandLength < Infinity ? [`A command may have at most ${maxCommandLength} characters.`] : []),
    `Servers that you start are reachable on localhost. ${network ? `Beyond that, the network allows only: ${network.allow.join(', ')}` : 'There is no network beyond that.'}`,
    `Installed: ${programs.join(' ')}. Nothing else is, and there is no sudo or apt.`,
    ...(programs.includes('python3')
      ? [
          'Python is 3.14 and 32-bit (sys.maxsize is 2**31 - 1). It starts with no packages. pip installs pure ones and WebAssembly wheels such as NumPy, but nothing can be compiled.',
        ]
      : []),
  ].join('\n');
}

function describeChanges(changes: readonly FileChange[]): string {
  const shown = changes.slice(0, CHANGES_SHOWN).map(({ path, kind }) => `${path} (${kind})`);
  return `[files changed: ${shown.join(', ')}${changes.length > shown.length ? ` and ${changes.length - shown.length} more` : ''}]`;
}

function runnerSettings<Input, Output>(profile: Profile<Input, Output>, options: BashToolOptions): RunnerSettings {
  const {
    timeoutSeconds = profile.timeoutSeconds,
    contextLength = 128_000,
    maxLines,
    guard = true,
    rules = [],
  } = options;
  const usual = profile.truncation(contextLength);
  const builtInRules = guard ? [...DESTRUCTIVE_RULES, ...(profile.rules ?? [])] : [];
  return {
    name: options.name ?? profile.name,
    lasting: profile.lasting === true,
    separatesStreams: profile.separatesStreams === true,
    timeoutMs: timeoutSeconds * 1000,
    maxCommandLength: options.maxCommandLength ?? profile.maxCommandLength ?? Infinity,
    truncation: {
      ...usual,
      headLines: options.headLines ?? (maxLines ? Math.ceil(maxLines / 2) : usual.headLines),
      tailLines: options.tailLines ?? (maxLines ? Math.floor(maxLines / 2) : usual.tailLines),
      maxBytes: options.maxBytes ?? usual.maxBytes,
    },
    rules: [...builtInRules, ...rules],
    approve: options.approve,
  };
}

export function createBashTool<Name extends ProfileName = 'persistent'>(
  sandbox: Sandbox,
  options: BashToolOptions<Name> = {},
): BashTool<ProfileTypes[Name]['input'], ProfileTypes[Name]['output']> {
  type Input = ProfileTypes[Name]['input'];
  type Output = ProfileTypes[Name]['output'];
  checkOptions(sandbox, options);
  const profile: Profile<Input, Output> = PROFILES[options.profile ?? ('persistent' as Name)];
  const { timeoutSeconds = profile.timeoutSeconds } = options;
  const runner = new BashRunner(sandbox, runnerSettings(profile, options));
  const inputSchema = schemaOf<Input>(profile.fields(timeoutSeconds));

  function parse(given: unknown): BashRequest | string {
    // Anthropic's built-in tool may send nothing but `restart`.
    const onlyRestarts = typeof given === 'object' && given !== null && 'restart' in given && given.restart === true;
    const input = parseInput(inputSchema, onlyRestarts ? { command: '', ...given } : given);
    return typeof input === 'string' ? input : profile.request(input);
  }
  const present = (outcome: BashOutcome): Output => ({
    ...profile.present(outcome),
    ...(outcome.changes && { changes: outcome.changes }),
  });

  return {
    name: runner.settings.name,
    get description() {
      return describe(sandbox, profile.usageNote, runner.settings);
    },
    inputSchema,
    resultSchema: schemaOf({
      ...profile.outputFields,
      changes: { type: 'objects', optional: true, description: 'The files that changed.' },
      moreChanges: { type: 'integer', optional: true, description: 'How many more changed than are listed.' },
    }),
    async execute(input, executeOptions) {
      const request = parse(input);
      return present(
        typeof request === 'string'
          ? plainOutcome(`${request}\n`, BAD_INPUT)
          : await runner.run(request, executeOptions),
      );
    },
    toModelOutput({ output }) {
      const { changes }: ReportsChanges = output;
      const text = profile.render(output);
      return { type: 'text', value: changes ? endLine(text) + describeChanges(changes) : text };
    },
    parts: { runner, parse, present },
  };
}
