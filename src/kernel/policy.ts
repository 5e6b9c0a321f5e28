import { baseName, resolvePath } from '../fs/paths.ts';
import { memoize } from '../text/cache.ts';

/**
 * One kind of command to refuse. Each field but `reason` is the source of a RegExp that must match a whole text. The
 * rule applies when all of its fields match. A rule has either `redirect` or the other fields.
 */
export interface PolicyRule {
  readonly reason: string;
  /** The program's name, without its directory. */
  readonly command?: string;
  /** Each must match some argument. */
  readonly arguments?: readonly string[];
  /** None may match any argument. */
  readonly unlessArguments?: readonly string[];
  /** Must match some operand, taken as an absolute path. */
  readonly path?: string;
  /** Standard input comes from another stage of a pipeline. */
  readonly piped?: boolean;
  /** The absolute path that a redirection writes to. */
  readonly redirect?: string;
}

/** Plain data that the kernel checks at every program start and redirection of a call, in its children too. */
export type Policy = readonly PolicyRule[];

const whole = memoize((source) => new RegExp(`^(?:${source})$`, 's'));

export function refuseCommand(
  policy: Policy,
  argv: readonly string[],
  cwd: string,
  piped: boolean,
): string | undefined {
  const [program, ...args] = argv;
  const inArguments = (source: string): boolean => args.some((arg) => whole(source).test(arg));
  const inPaths = (source: string): boolean =>
    args.some((arg) => arg !== '' && !arg.startsWith('-') && whole(source).test(resolvePath(cwd, arg)));
  return policy.find(
    (rule) =>
      rule.redirect === undefined &&
      (rule.command === undefined || whole(rule.command).test(baseName(program))) &&
      (rule.arguments ?? []).every(inArguments) &&
      !rule.unlessArguments?.some(inArguments) &&
      (rule.path === undefined || inPaths(rule.path)) &&
      (!rule.piped || piped),
  )?.reason;
}

export function refuseRedirect(policy: Policy, path: string, cwd: string): string | undefined {
  return policy.find(({ redirect }) => redirect !== undefined && whole(redirect).test(resolvePath(cwd, path)))?.reason;
}
