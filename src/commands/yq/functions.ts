import { isMap, isScalar, isSeq } from 'yaml';
import { CommandError, type Process } from '../../kernel/index.ts';
import { fromByteString, toByteString } from '../../text/byte-strings.ts';
import { encode } from '../../text/codec.ts';
import { ATTRIBUTES } from './attributes.ts';

import { readDocuments, toCsv, toJson, toYaml } from './formats.ts';
import {
  copy,
  descend,
  explode,
  isNull,
  isTrue,
  mapping,
  type NodePlace,
  resolve,
  scalar,
  sequence,
  tagOf,
  textOf,
  type YamlNode,
  type YamlValue,
} from './nodes.ts';
import { compare, contains, identityOf, numberOf } from './operators.ts';
import type { YqExpression } from './parser.ts';

/** What a function needs from the evaluator. */
interface ArgumentEvaluator {
  readonly proc: Process;
  run(expression: YqExpression, inputs: NodePlace[]): NodePlace[];
  /** Gives a function to call for each node that is made. It throws once there are too many. */
  counter(): () => void;
}

/** One call of a function. */
class FunctionCall {
  readonly yq: ArgumentEvaluator;
  readonly name: string;
  readonly args: YqExpression[];
  readonly input: NodePlace;

  constructor(yq: ArgumentEvaluator, name: string, args: YqExpression[], input: NodePlace) {
    this.yq = yq;
    this.name = name;
    this.args = args;
    this.input = input;
  }

  /** The results of an argument. */
  run(index = 0, input = this.input): NodePlace[] {
    if (!this.args[index]) throw new CommandError(`'${this.name}' needs ${index + 1} argument${index > 0 ? 's' : ''}`);
    return this.yq.run(this.args[index], [input]);
  }

  value(index = 0, input = this.input): YamlValue {
    return this.run(index, input)[0]?.value ?? scalar(null);
  }

  argument(index = 0): string {
    return textOf(this.value(index));
  }

  holds(input: NodePlace): boolean {
    return this.run(0, input).some(({ value }) => isTrue(value));
  }

  get text(): string {
    return textOf(this.input.node);
  }

  get items(): NodePlace[] {
    if (!isSeq(this.input.value))
      throw new CommandError(`'${this.name}' needs an array, but got ${tagOf(this.input.value)}`);
    return this.input.children();
  }

  get entries(): NodePlace[] {
    if (isScalar(this.input.value) && !isNull(this.input.value))
      throw new CommandError(`${tagOf(this.input.value)} has no keys`);
    return this.input.children();
  }

  /** Some of the input's items, in the input's style. */
  list(places: NodePlace[]): YamlNode {
    return Object.assign(sequence(places.map(({ node }) => copy(node))), {
      flow: isSeq(this.input.value) && this.input.value.flow,
    });
  }

  regex(): RegExp {
    const [, flags = '', source] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(this.argument()) as RegExpExecArray;
    if (/\[:\w+:]|\\[pPAzQ]/.test(source))
      throw new CommandError(`named classes, \\A, \\z and \\Q are not supported in a regex: ${source}`);
    try {
      return new RegExp(source.replaceAll('(?P<', '(?<'), `g${flags}`);
    } catch (error) {
      throw new CommandError((error as Error).message);
    }
  }

  variable(name: string): string {
    const value = this.yq.proc.env.get(name);
    if (value === undefined && this.name === 'env')
      throw new CommandError(`value for env variable '${name}' not provided in env()`);
    return value ?? '';
  }
}

type Result = NodePlace[] | YamlNode | string | number | boolean;

const keyOf = (place: NodePlace): YamlNode => copy(place.key ?? scalar(null));
const entryOf = (place: NodePlace): YamlNode =>
  mapping([
    [scalar('key'), keyOf(place)],
    [scalar('value'), copy(place.node)],
  ]);
const fromEntries = (entries: NodePlace[]): YamlNode =>
  mapping(entries.map((entry) => [entry.child(scalar('key')).node, entry.child(scalar('value')).node]));
const parse = (text: string): YamlNode => readDocuments(text)[0].node;
const flatten = (items: NodePlace[], depth: number): NodePlace[] =>
  items.flatMap((item) => (isSeq(item.value) && depth > 0 ? flatten(item.children(), depth - 1) : [item]));
const follow = (place: NodePlace, path: YamlValue): NodePlace =>
  (isSeq(path) ? path.items : [path]).reduce((at, key) => at.child(key), place);

function groups(call: FunctionCall): NodePlace[][] {
  const found = new Map<string, NodePlace[]>();
  for (const item of call.items) {
    const identity = identityOf(call.args.length > 0 ? call.value(0, item) : item.node);
    const group = found.get(identity);
    if (group) group.push(item);
    else found.set(identity, [item]);
  }
  return [...found.values()];
}

function sorted(call: FunctionCall): NodePlace[] {
  const keyed = call.items.map((item) => ({ item, keys: call.args.length > 0 ? call.run(0, item) : [item] }));
  keyed.sort((a, b) =>
    a.keys.reduce((order, { value }, i) => order || compare(value, b.keys[i]?.value ?? scalar(null)), 0),
  );
  return keyed.map(({ item }) => item);
}

/** Defines a function that changes each result of its first argument, and returns its input. */
const changing =
  (change: (place: NodePlace, call: FunctionCall) => void) =>
  (call: FunctionCall): NodePlace[] => {
    for (const place of call.run()) change(place, call);
    return [call.input];
  };

/** Each key lists a function's names. */
const DEFINITIONS: Record<string, (call: FunctionCall) => Result> = {
  '.': ({ input }) => [input],
  '..': ({ input }) => descend(input),
  '...': ({ input }) => descend(input, true),
  select: (call) => (call.holds(call.input) ? [call.input] : []),
  not: ({ input }) => !isTrue(input.value),
  length({ input: { value } }) {
    if (!isScalar(value)) return value.items.length;
    return isNull(value) ? 0 : encode(textOf(value)).length;
  },
  keys: (call) => sequence(call.entries.map(keyOf)),
  key: ({ input }) => (input.key ? [input.keyPlace()] : []),
  parent: ({ input }) => (input.parent ? [input.parent] : []),
  path: ({ input }) => sequence(input.path.map((key) => scalar((resolve(key) as { value?: unknown }).value))),
  kind({ input: { value } }) {
    if (isScalar(value)) return 'scalar';
    return isMap(value) ? 'map' : 'seq';
  },
  has: (call) => call.input.children().some(({ key }) => key && textOf(key) === call.argument()),
  contains: (call) => contains(call.input.value, call.value()),
  map: (call) => call.list(call.input.children().flatMap((item) => call.run(0, item))),
  filter: (call) => call.list(call.input.children().filter((item) => call.holds(item))),
  map_values(call) {
    for (const item of call.input.children()) item.assign(call.value(0, item));
    return [call.input];
  },
  'del delete': changing((place) => place.remove()),
  with: changing((place, call) => call.run(1, place)),
  explode: changing((place, { yq }) => place.replace(explode(place.node, yq.counter()))),
  'sort_keys sortKeys': changing(
    ({ value }) => isMap(value) && value.items.sort((a, b) => (textOf(a.key) < textOf(b.key) ? -1 : 1)),
  ),
  setpath(call) {
    follow(call.input, call.value()).assign(call.value(1));
    return [call.input];
  },
  to_entries: (call) => sequence(call.entries.map(entryOf)),
  from_entries: (call) => fromEntries(call.items),
  with_entries: (call) => fromEntries(call.entries.flatMap((entry) => call.run(0, entry.derive(entryOf(entry))))),
  'pick omit'(call) {
    const names =
      call
        .run()[0]
        ?.children()
        .map(({ node }) => textOf(node)) ?? [];
    const named = (name: string): NodePlace[] => call.entries.filter((entry) => textOf(keyOf(entry)) === name);
    const kept =
      call.name === 'pick'
        ? names.flatMap(named)
        : call.entries.filter((entry) => !names.includes(textOf(keyOf(entry))));
    return isSeq(call.input.value) ? call.list(kept) : mapping(kept.map((entry) => [keyOf(entry), copy(entry.node)]));
  },
  'sort sort_by': (call) => call.list(sorted(call)),
  min: (call) => sorted(call).slice(0, 1),
  max: (call) => sorted(call).slice(-1),
  reverse: (call) => call.list(call.items.reverse()),
  'unique unique_by': (call) => call.list(groups(call).map(([first]) => first)),
  group_by: (call) => sequence(groups(call).map((group) => sequence(group.map(({ node }) => copy(node))))),
  flatten: (call) => call.list(flatten(call.items, call.args.length > 0 ? Number(call.argument()) : Infinity)),
  any: (call) => call.items.some(({ value }) => isTrue(value)),
  all: (call) => call.items.every(({ value }) => isTrue(value)),
  any_c: (call) => call.items.some((item) => call.holds(item)),
  all_c: (call) => call.items.every((item) => call.holds(item)),
  join: (call) => call.items.map(({ value }) => (isNull(value) ? '' : textOf(value))).join(call.argument()),
  split: (call) => (isNull(call.input.value) ? [] : sequence(call.text.split(call.argument()).map(scalar))),
  'upcase ascii_upcase': (call) => call.text.toUpperCase(),
  'downcase ascii_downcase': (call) => call.text.toLowerCase(),
  trim: (call) => call.text.trim(),
  test: (call) => call.regex().test(call.text),
  capture: (call) =>
    [...call.text.matchAll(call.regex())]
      .slice(0, 1)
      .map((match) =>
        call.input.derive(
          mapping(Object.entries(match.groups ?? {}).map(([name, text]) => [scalar(name), scalar(text ?? null)])),
        ),
      ),
  sub(call) {
    const [pair] = call.args;
    if (call.args.length === 1 && pair.kind === 'binary' && pair.operator === ',')
      return callFunction(call.yq, 'sub', [pair.left, pair.right], call.input);
    const template = call.argument(1);
    let [result, from] = ['', 0];
    for (const match of call.text.matchAll(call.regex())) {
      result +=
        call.text.slice(from, match.index) +
        template.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced, bare = braced) =>
          bare ? (match.groups?.[bare] ?? match[Number(bare)] ?? '') : '$',
        );
      from = match.index + match[0].length;
    }
    return result + call.text.slice(from);
  },
  'to_string tostring': ({ input: { value } }) => (isScalar(value) ? textOf(value) : toYaml(value).trimEnd()),
  'to_number tonumber'(call) {
    const node = parse(call.text);
    if (numberOf(resolve(node)) === undefined) throw new CommandError(`cannot convert '${call.text}' to a number`);
    return node;
  },
  'to_json tojson': (call) => {
    const indent = call.args.length > 0 ? Number(call.argument()) : 2;
    return toJson(call.input.node, indent, call.yq.counter()) + (indent ? '\n' : '');
  },
  '@json': ({ input, yq }) => toJson(input.node, 0, yq.counter()),
  'to_yaml @yaml': ({ input }) => toYaml(input.node),
  'from_yaml from_json fromjson @yamld @jsond': (call) => parse(call.text),
  '@csv to_csv': ({ input }) => toCsv(input.value, ','),
  '@tsv to_tsv': ({ input }) => toCsv(input.value, '\t'),
  '@base64': (call) => btoa(toByteString(call.text)),
  '@base64d'(call) {
    try {
      return fromByteString(atob(call.text));
    } catch {
      throw new CommandError('illegal base64 data');
    }
  },
  env: (call) => parse(call.variable(call.argument())),
  strenv: (call) => call.variable(call.argument()),
  envsubst(call) {
    if (call.args.length > 0 || /\$\{(?!\w+(:-[^}]*)?\})/.test(call.text))
      throw new CommandError('envsubst supports only plain variables and the :- default');
    return call.text.replace(
      /\$(?:\{(\w+)(?::-([^}]*))?\}|(\w+))/g,
      (_, braced, fallback = '', bare = braced) => call.variable(bare) || fallback,
    );
  },
  load: (call) =>
    readDocuments(call.yq.proc.fs.readText(call.argument()), call.argument()).map(({ node }) =>
      call.input.derive(node),
    ),
  load_str: (call) => call.yq.proc.fs.readText(call.argument()),
  'document_index documentIndex di': ({ input }) => input.source.index,
  'file_index fileIndex fi': ({ input }) => input.source.fileIndex,
  filename: ({ input }) => input.source.file,
  error(call) {
    throw new CommandError(call.argument());
  },
};

const FUNCTIONS = new Map(
  Object.entries(DEFINITIONS).flatMap(([names, run]) => names.split(' ').map((name) => [name, run] as const)),
);

export const FUNCTION_NAMES = [
  ...Object.keys(DEFINITIONS).map((names) => names.split(' ')[0]),
  ...Object.keys(ATTRIBUTES),
]
  .filter((name) => name[0] !== '.')
  .sort();

export function callFunction(yq: ArgumentEvaluator, name: string, args: YqExpression[], input: NodePlace): NodePlace[] {
  const result =
    FUNCTIONS.get(name)?.(new FunctionCall(yq, name, args, input)) ??
    (Object.hasOwn(ATTRIBUTES, name) ? ATTRIBUTES[name]?.get(input) : undefined);
  if (result === undefined) throw new CommandError(`'${name}' is not supported: see yq --help`);
  if (/^(pick|omit|with_entries|sort|sort_by|unique|reverse)$/.test(name)) return [input.succeed(result as YamlNode)];
  return Array.isArray(result) ? result : [input.derive(typeof result === 'object' ? result : scalar(result))];
}
