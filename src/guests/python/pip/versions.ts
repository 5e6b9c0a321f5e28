// Versions and their specifiers, as PEP 440 orders and matches them.

const VERSION =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+[\w.-]+)?$/i;
const SPECIFIER = /^(===|~=|==|!=|<=|>=|<|>)\s*(\S+)$/;
const FINAL = 3;

interface Version {
  /** The epoch, then the release's numbers. */
  readonly release: readonly number[];
  /** What orders the versions of one release. */
  readonly stage: readonly number[];
  readonly isPrerelease: boolean;
}

function parse(text: string): Version | undefined {
  const match = VERSION.exec(text);
  if (!match) return undefined;
  const [, epoch = '0', release, phase, phaseNumber = '0', shortPost, post = shortPost, dev] = match;
  const unphased = dev !== undefined && post === undefined ? -1 : FINAL;
  const rank = phase ? ({ a: 0, b: 1 }[phase[0].toLowerCase()] ?? 2) : unphased;
  return {
    release: [epoch, ...release.split('.')].map(Number),
    stage: [rank, Number(phaseNumber), Number(post ?? -1), Number(dev ?? Number.MAX_SAFE_INTEGER)],
    isPrerelease: phase !== undefined || dev !== undefined,
  };
}

function compareLists(a: readonly number[], b: readonly number[], length = Math.max(a.length, b.length)): number {
  for (let i = 0; i < length; i++) if ((a[i] ?? 0) !== (b[i] ?? 0)) return (a[i] ?? 0) - (b[i] ?? 0);
  return 0;
}

const compare = (a: Version, b: Version): number =>
  compareLists(a.release, b.release) || compareLists(a.stage, b.stage);

export const isVersion = (text: string): boolean => VERSION.test(text);
export const isPrerelease = (text: string): boolean => parse(text)?.isPrerelease ?? false;
export const compareVersions = (a: string, b: string): number => compare(parse(a) as Version, parse(b) as Version);

const clausesOf = (specifiers: string): string[] =>
  specifiers
    .split(',')
    .map((clause) => clause.trim())
    .filter(Boolean);

export const isSpecifierList = (specifiers: string): boolean =>
  clausesOf(specifiers).every((clause) => SPECIFIER.test(clause));

function matches(text: string, clause: string): boolean {
  const [, operator, operand = ''] = SPECIFIER.exec(clause) ?? [];
  if (operator === '===') return text === operand;
  const [version, bound] = [parse(text), parse(operand.replace(/\.\*$/, ''))];
  if (!version || !bound) return false;
  const sharesPrefix = (length?: number): boolean => compareLists(version.release, bound.release, length) === 0;
  const order = compare(version, bound);
  const isEqual = operand.endsWith('.*') ? sharesPrefix(bound.release.length) : order === 0;
  if (operator === '==' || operator === '!=') return isEqual === (operator === '==');
  if (operator === '~=') return order >= 0 && sharesPrefix(bound.release.length - 1);
  if (operator === '<') return order < 0 && !(version.isPrerelease && !bound.isPrerelease && sharesPrefix());
  if (operator === '>') return order > 0 && !(version.stage[2] >= 0 && bound.stage[2] < 0 && sharesPrefix());
  return operator === '<=' ? order <= 0 : order >= 0;
}

/** Whether a version meets a list such as `>=1.2, !=1.3.*`. */
export const satisfies = (version: string, specifiers: string): boolean =>
  clausesOf(specifiers).every((clause) => matches(version, clause));
