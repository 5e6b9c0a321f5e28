// What the binary operators do with two values.
import { isMap, isScalar, isSeq } from 'yaml';
import { CommandError } from '../../kernel/index.ts';
import { compileGlob, escapeGlob } from '../../text/glob/index.ts';
import {
  copy,
  entriesOf,
  isNull,
  NodePlace,
  resolve,
  scalar,
  sequence,
  tagOf,
  textOf,
  type YamlNode,
  type YamlValue,
} from './nodes.ts';

export const numberOf = (node: YamlValue): number | undefined =>
  isScalar(node) && typeof node.value === 'number' ? node.value : undefined;

/** In yq, `*` and `?` in a key or on the right of `==` are wildcards. */
export const matchesText = (text: string, pattern: string): boolean =>
  pattern === text || (/[*?]/.test(pattern) && compileGlob(pattern.replace(/[^*?]+/g, escapeGlob)).matches(text));

/** A text that is the same for equal values. */
export function identityOf(node: YamlNode): string {
  const value = resolve(node);
  if (isScalar(value)) return isNull(value) ? 'null' : JSON.stringify(textOf(value));
  return isSeq(value)
    ? `[${value.items.map(identityOf)}]`
    : `{${entriesOf(value)
        .map((entry) => entry.map(identityOf).join(':'))
        .sort()}}`;
}

/** Orders two values: null, then booleans, then numbers, then text. */
export function compare(a: YamlValue, b: YamlValue): number {
  const rank = (node: YamlValue): number => {
    if (isNull(node)) return 0;
    if (tagOf(node) === '!!bool') return 1;
    return numberOf(node) === undefined ? 3 : 2;
  };
  if (rank(a) !== rank(b) || isNull(a)) return rank(a) - rank(b);
  const [x, y] = [a, b].map((node) => numberOf(node) ?? textOf(node));
  if (x < y) return -1;
  return x > y ? 1 : 0;
}

export function contains(whole: YamlValue, part: YamlValue): boolean {
  if (isSeq(whole) && isSeq(part))
    return part.items.every((wanted) => whole.items.some((item) => contains(resolve(item), resolve(wanted))));
  if (isMap(whole) && isMap(part)) {
    return entriesOf(part).every(([name, wanted]) =>
      entriesOf(whole).some(([key, item]) => textOf(key) === textOf(name) && contains(resolve(item), resolve(wanted))),
    );
  }
  return tagOf(whole) === '!!str' && isScalar(part)
    ? textOf(whole).includes(textOf(part))
    : identityOf(whole) === identityOf(part);
}

/** The flags: `+` appends arrays, `d` merges them by index, `?` takes only existing keys and `n` only new ones. */
function merge(into: NodePlace, from: NodePlace, flags: string): void {
  const [old, given] = [into.value, from.value];
  if ((isMap(old) && isMap(given)) || (isSeq(old) && isSeq(given) && flags.includes('d'))) {
    // An alias is written out first, so that its anchor stays as it is.
    if (into.node !== old) into.replace(Object.assign(copy(old), { anchor: undefined }));
    for (const child of from.children()) {
      const target = into.child(child.key as YamlNode);
      if (target.exists || !flags.includes('?')) merge(target, child, flags);
    }
  } else if (isSeq(old) && isSeq(given) && flags.includes('+')) into.assign(operate('+', into, from));
  else if (!flags.includes('n') || isNull(old)) into.assign(from.node);
}

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};

const ORDERS: Record<string, (order: number) => boolean> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

export function operate(operator: string, left: NodePlace, right: NodePlace): YamlNode {
  const [a, b] = [left.value, right.value];
  const [sign] = operator;
  if (operator === '==' || operator === '!=') {
    const same =
      isNull(a) || isNull(b) ? isNull(a) && isNull(b) : isScalar(a) && isScalar(b) && matchesText(textOf(a), textOf(b));
    return scalar(same === (operator === '=='));
  }
  if (ORDERS[operator]) return scalar(isNull(a) === isNull(b) && ORDERS[operator](compare(a, b)));
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x !== undefined && y !== undefined) {
    const result = ARITHMETIC[sign](x, y);
    const isWhole = tagOf(a) === '!!int' && tagOf(b) === '!!int' && sign !== '/';
    if (isWhole && ![x, y, result].every(Number.isSafeInteger))
      throw new CommandError(`${textOf(a)} ${sign} ${textOf(b)} cannot be worked out exactly`);
    return scalar(result);
  }
  if (isNull(a) && '+-*'.includes(sign)) return b;
  if (isNull(b) && '+*'.includes(sign)) return a;
  if (sign === '+' && isScalar(a) && isScalar(b)) return scalar(textOf(a) + textOf(b));
  if (sign === '/' && tagOf(a) === '!!str' && tagOf(b) === '!!str')
    return sequence(textOf(a).split(textOf(b)).map(scalar));
  if (isSeq(a) && (sign === '+' || (sign === '-' && isSeq(b)))) {
    const others = isSeq(b) ? b.items : [right.node];
    const dropped = new Set(sign === '-' ? others.map(identityOf) : []);
    const items = sign === '+' ? [...a.items, ...others] : a.items.filter((item) => !dropped.has(identityOf(item)));
    return Object.assign(sequence(items.map(copy)), { flow: a.flow && a.items.length > 0 });
  }
  if (!isScalar(a) && isMap(a) === isMap(b) && !isScalar(b) && '+*'.includes(sign)) {
    const result = new NodePlace(left.source, copy(a));
    if (sign === '*') merge(result, right, operator);
    else for (const child of right.children()) result.child(child.key as YamlNode).assign(child.node);
    return result.node;
  }
  throw new CommandError(`cannot use '${operator}' on ${tagOf(a)} and ${tagOf(b)}`);
}
