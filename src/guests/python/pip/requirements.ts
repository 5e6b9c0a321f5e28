// Requirements and their environment markers, as in PEP 508.
import { CommandError } from '../../../kernel/index.ts';
import { PYTHON_VERSION, SHORT_VERSION } from '../layout.ts';
import { isSpecifierList, isVersion, satisfies } from './versions.ts';

export interface Requirement {
  /** As it was written, without the marker. */
  readonly text: string;
  readonly name: string;
  readonly extras: readonly string[];
  readonly specifiers: string;
  readonly marker: string | undefined;
}

const MARKER_VALUES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    implementation_name: 'cpython',
    implementation_version: PYTHON_VERSION,
    os_name: 'posix',
    platform_machine: 'wasm32',
    platform_python_implementation: 'CPython',
    platform_release: '',
    platform_system: 'Emscripten',
    platform_version: '',
    python_full_version: PYTHON_VERSION,
    python_version: SHORT_VERSION,
    sys_platform: 'emscripten',
  }),
);

/** The form in which names are compared. */
export const normalize = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

export function parseRequirement(line: string): Requirement {
  const [text, marker] = line.split(/;(.*)/s).map((part) => part.trim());
  const [, name, extras = '', specifiers] = /^([a-z\d][\w.-]*)\s*(?:\[([^\]]*)\])?\s*\(?([^()]*)\)?$/i.exec(text) ?? [];
  if (!name || !isSpecifierList(specifiers)) throw new CommandError(`Invalid requirement: '${line}'`);
  return { text, name: normalize(name), extras: (extras.match(/[\w.-]+/g) ?? []).map(normalize), specifiers, marker };
}

function compareMarker(left: string, operator: string, right: string): boolean {
  if (operator.endsWith('in')) return right.includes(left) === (operator === 'in');
  if (isVersion(left) && isVersion(right.replace(/\.\*$/, ''))) return satisfies(left, operator + right);
  return operator === '!=' ? left !== right : operator.includes('=') && left === right;
}

function holds(marker: string, extra: string): boolean {
  const tokens = marker.match(/'[^']*'|"[^"]*"|not\s+in\b|[<>=!~]+|[\w.]+|\S/g) ?? ([] as string[]);
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;
  function value(token = ''): string {
    const known = /^['"]/.test(token) ? token.slice(1, -1) : token === 'extra' ? extra : MARKER_VALUES.get(token);
    if (known === undefined) throw new CommandError(`Invalid environment marker: ${marker}`);
    return known;
  }
  function comparison(): boolean {
    if (take('(')) {
      const result = either();
      take(')');
      return result;
    }
    const [left, operator = '', right] = tokens.splice(0, 3);
    const tidy = left === 'extra' || right === 'extra' ? normalize : String;
    return compareMarker(tidy(value(left)), operator, tidy(value(right)));
  }
  function both(): boolean {
    const results = [comparison()];
    while (take('and')) results.push(comparison());
    return results.every(Boolean);
  }
  function either(): boolean {
    const results = [both()];
    while (take('or')) results.push(both());
    return results.some(Boolean);
  }
  return either();
}

/** Whether a requirement counts here, for a package that was asked for with these extras. */
export const applies = ({ marker }: Requirement, extras: readonly string[] = []): boolean =>
  !marker || ['', ...extras].some((extra) => holds(marker, extra));
