import { codedError, unavailable } from '../errors.ts';
import { launched } from '../launched.ts';
import { process } from '../process.ts';

interface Option {
  readonly type: 'string' | 'boolean';
  readonly short?: string;
  readonly multiple?: boolean;
  readonly default?: unknown;
}

interface Config {
  readonly args?: readonly string[];
  readonly options?: Readonly<Record<string, Option>>;
  readonly strict?: boolean;
  readonly allowPositionals?: boolean;
  readonly allowNegative?: boolean;
  readonly tokens?: boolean;
}

const fault = (code: string, message: string): Error => codedError(`ERR_PARSE_ARGS_${code}`, message, TypeError);

/** After `-e`, the arguments follow the executable at once. */
function ownArguments(): string[] {
  const { main } = launched.request;
  return process.argv.slice(main.kind === 'source' && main.name === '[eval]' ? 1 : 2);
}

export function parseArgs(config: Config = {}): { values: Record<string, unknown>; positionals: string[] } {
  const { strict = true, allowPositionals = !strict } = config;
  if (config.tokens) throw unavailable("parseArgs's tokens");
  const options = new Map(Object.entries(config.options ?? {}));
  const args = [...(config.args ?? ownArguments())];
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];

  function take(given: string, name: string, attached: string | undefined): void {
    const isNegated = config.allowNegative === true && !options.has(name) && name.startsWith('no-');
    const key = isNegated ? name.slice(3) : name;
    const option = options.get(key);
    const value = attached ?? (option?.type === 'string' ? args.shift() : undefined);
    if (strict) {
      if (!option) throw fault('UNKNOWN_OPTION', `Unknown option '${given}'`);
      const label = `${option.short ? `-${option.short}, ` : ''}--${key}`;
      if (option.type === 'boolean' && value !== undefined)
        throw fault('INVALID_OPTION_VALUE', `Option '${label}' does not take an argument`);
      if (option.type === 'string' && value === undefined)
        throw fault('INVALID_OPTION_VALUE', `Option '${label} <value>' argument missing`);
      if (attached === undefined && /^-./.test(value ?? ''))
        throw fault('INVALID_OPTION_VALUE', `Option '${given}' argument is ambiguous.`);
    }
    values[key] = option?.multiple
      ? [...((values[key] as unknown[]) ?? []), value ?? !isNegated]
      : (value ?? !isNegated);
  }

  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    const [, long, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (arg === '--') positionals.push(...args.splice(0));
    else if (long) take(`--${long}`, long, attached);
    else if (/^-./.test(arg)) {
      const name = [...options].find(([, { short }]) => short === arg[1])?.[0] ?? arg[1];
      const rest = arg.slice(2);
      const takesRest = rest !== '' && options.get(name)?.type === 'string';
      take(arg.slice(0, 2), name, takesRest ? rest : undefined);
      if (rest !== '' && !takesRest) args.unshift(`-${rest}`);
    } else positionals.push(arg);
  }
  if (!allowPositionals && positionals.length > 0) {
    throw fault(
      'UNEXPECTED_POSITIONAL',
      `Unexpected argument '${positionals[0]}'. This command does not take positional arguments`,
    );
  }
  for (const [name, option] of options) if (option.default !== undefined) values[name] ??= option.default;
  return { values, positionals };
}
