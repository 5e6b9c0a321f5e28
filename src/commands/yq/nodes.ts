// Expressions work on the parser's own nodes, so comments and styles survive an edit.
import { type Alias, type Document, isAlias, isMap, isScalar, isSeq, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import { CommandError } from '../../kernel/index.ts';

export type YamlValue = Scalar | YAMLMap<YamlNode, YamlNode> | YAMLSeq<YamlNode>;
export type YamlNode = YamlValue | (Alias & { target?: YamlValue });

/** The document that a node comes from. */
export interface SourceDocument {
  /** The comments and `---` that open the file. */
  header: string;
  readonly document?: Document;
  readonly file: string;
  readonly fileIndex: number;
  readonly index: number;
}

/** Text that readers of YAML 1.1 would take for a date or a number, unless it is quoted. */
const AMBIGUOUS = /^(\d{4}-\d\d?-\d\d?([Tt ].*)?|[-+]?\d+(_\d+)+)$/;

export function scalar(value: unknown): Scalar {
  const node = new Scalar(value);
  if (typeof value === 'string' && AMBIGUOUS.test(value)) node.type = 'QUOTE_DOUBLE';
  return node;
}

export const sequence = (items: YamlNode[]): YAMLSeq<YamlNode> => Object.assign(new YAMLSeq<YamlNode>(), { items });
export const mapping = (entries: [YamlNode, YamlNode][]): YAMLMap<YamlNode, YamlNode> =>
  Object.assign(new YAMLMap<YamlNode, YamlNode>(), { items: entries.map(([key, value]) => new Pair(key, value)) });

export const resolve = (node: YamlNode): YamlValue => (isAlias(node) ? (node.target ?? scalar(null)) : node);
export const copy = (node: YamlNode): YamlNode => node.clone() as YamlNode;
export const isNull = (node: YamlValue): boolean => isScalar(node) && node.value === null;
export const isTrue = (node: YamlValue): boolean => !isScalar(node) || (node.value !== null && node.value !== false);

/** A scalar as it is written, so that 1.10 stays 1.10. */
export function textOf(node: YamlNode): string {
  const value = resolve(node);
  if (!isScalar(value)) throw new CommandError(`expected a scalar, but found ${tagOf(value)}`);
  return typeof value.value === 'string' ? value.value : (value.source ?? String(value.value));
}

export function tagOf(node: YamlValue): string {
  if (node.tag) return node.tag.replace('tag:yaml.org,2002:', '!!');
  if (!isScalar(node)) return isMap(node) ? '!!map' : '!!seq';
  if (typeof node.value === 'number')
    return Number.isInteger(node.value) && !textOf(node).includes('.') ? '!!int' : '!!float';
  if (node.value === null) return '!!null';
  return typeof node.value === 'boolean' ? '!!bool' : '!!str';
}

export const ownEntries = (map: YAMLMap<YamlNode, YamlNode>): [YamlNode, YamlNode][] =>
  map.items.map(({ key, value }) => [key, value ?? scalar(null)]);
const isMerge = (key: YamlNode): boolean => isScalar(key) && key.value === '<<' && key.type === 'PLAIN';

/** A map's entries with those that `<<` brings in. Its own keys win. */
export function entriesOf(map: YAMLMap<YamlNode, YamlNode>): [YamlNode, YamlNode][] {
  const own = ownEntries(map);
  if (!own.some(([key]) => isMerge(key))) return own;
  const seen = new Set(own.map(([key]) => textOf(key)));
  return own.flatMap(([key, value]): [YamlNode, YamlNode][] => {
    if (!isMerge(key)) return [[key, value]];
    const merged = (isSeq(value) ? value.items : [value])
      .map(resolve)
      .flatMap((one) => (isMap(one) ? entriesOf(one) : []));
    return merged.filter(([name]) => !seen.has(textOf(name)) && seen.add(textOf(name)));
  });
}

/** A copy in which aliases and merges are written out. `check` is called for each node, and may stop a runaway. */
export function explode(node: YamlNode, check: () => void): YamlValue {
  check();
  const value = resolve(node);
  let parts: YamlValue;
  if (isMap(value)) parts = mapping(entriesOf(value).map(([key, item]) => [explode(key, check), explode(item, check)]));
  else if (isSeq(value)) parts = sequence(value.items.map((item) => explode(item, check)));
  else parts = copy(value) as Scalar;
  const { comment, commentBefore, tag } = value;
  return Object.assign(
    parts,
    { comment, commentBefore, tag, anchor: undefined },
    isScalar(value) ? {} : { flow: value.flow },
  );
}

/** A node and where it stands. The place need not exist until something is assigned to it. */
export class NodePlace {
  readonly source: SourceDocument;
  readonly parent: NodePlace | undefined;
  readonly key: YamlNode | undefined;
  /** The place is a map's key itself. */
  isKey = false;
  /** The place is a whole document. */
  isRoot = false;
  #node: YamlNode | undefined;

  constructor(source: SourceDocument, node: YamlNode | undefined, parent?: NodePlace, key?: YamlNode) {
    this.source = source;
    this.#node = node;
    this.parent = parent;
    this.key = key;
  }

  get exists(): boolean {
    if (this.parent && this.key) this.#node ??= this.parent.#find(this.key);
    return this.#node !== undefined;
  }

  get node(): YamlNode {
    return (this.exists && this.#node) || scalar(null);
  }

  get value(): YamlValue {
    return resolve(this.node);
  }

  get path(): YamlNode[] {
    return this.parent && this.key ? [...this.parent.path, this.key] : [];
  }

  /** A computed value that belongs to the same document. */
  derive(node: YamlNode): NodePlace {
    return new NodePlace(this.source, node);
  }

  /** A computed value that takes this one's place, and so keeps the comments around a whole document. */
  succeed(node: YamlNode): NodePlace {
    return Object.assign(this.derive(node), { isRoot: this.isRoot && !isScalar(node) });
  }

  #find(key: YamlNode): YamlNode | undefined {
    const { value } = this;
    const name = textOf(key);
    if (isMap(value)) return entriesOf(value).find(([one]) => textOf(one) === name)?.[1];
    return isSeq(value) ? value.items[Number(name)] : undefined;
  }

  child(key: YamlNode): NodePlace {
    const { value } = this;
    if (!isSeq(value))
      return new NodePlace(
        this.source,
        undefined,
        this,
        (isMap(value) && value.items.find((pair) => textOf(pair.key) === textOf(key))?.key) || key,
      );
    if (!/^-?\d+$/.test(textOf(key))) throw new CommandError(`cannot index array with '${textOf(key)}'`);
    const index = Number(textOf(key));
    if (index < -value.items.length)
      throw new CommandError(`index [${index}] out of range, array size is ${value.items.length}`);
    return new NodePlace(this.source, undefined, this, scalar(index < 0 ? index + value.items.length : index));
  }

  children(entries = entriesOf): NodePlace[] {
    const { value, source } = this;
    if (isMap(value)) return entries(value).map(([key, item]) => new NodePlace(source, item, this, key));
    return isSeq(value) ? value.items.map((item, index) => new NodePlace(source, item, this, scalar(index))) : [];
  }

  keyPlace(): NodePlace {
    return Object.assign(new NodePlace(this.source, this.key ?? scalar(null), this.parent, this.key), { isKey: true });
  }

  /** Puts a copy of `given` here. The old node's comments, anchor and quotes stay. */
  assign(given: YamlNode): void {
    const old = this.node;
    const node = copy(given);
    const isOwn = this.#isOwn();
    if (this.exists && isOwn) {
      node.comment ??= old.comment;
      node.commentBefore ??= old.commentBefore;
      node.spaceBefore = old.spaceBefore;
      if (
        isScalar(node) &&
        isScalar(old) &&
        typeof node.value === 'string' &&
        typeof old.value === 'string' &&
        old.type !== 'PLAIN'
      )
        node.type = old.type;
      if (!isAlias(node) && !isAlias(old)) node.anchor = old.anchor;
      if (!isAlias(node) && old.tag?.startsWith('!')) node.tag ??= old.tag;
    } else if (!isAlias(node)) node.anchor = undefined;
    this.replace(node);
  }

  /** Whether the node belongs to its map itself, and was not brought in by a `<<` merge. */
  #isOwn(): boolean {
    const holder = this.parent?.value;
    return !isMap(holder) || holder.items.some(({ key }) => key === this.key);
  }

  replace(node: YamlNode): void {
    const { parent, key } = this;
    this.#node = node;
    if (!parent || !key) return;
    if (isNull(parent.value))
      parent.assign(isScalar(key) && typeof key.value === 'number' ? sequence([]) : mapping([]));
    const holder = parent.value;
    if (isScalar(holder)) throw new CommandError(`cannot set '${textOf(key)}' in ${tagOf(holder)}`);
    if (holder.items.length === 0) holder.flow = false;
    if (isSeq(holder)) {
      const index = Number(textOf(key));
      if (!(index >= 0 && index < holder.items.length + 100_000))
        throw new CommandError(`index [${textOf(key)}] out of range`);
      while (holder.items.length < index) holder.items.push(scalar(null));
      holder.items[index] = node;
      return;
    }
    const pair = holder.items.find((one) => one.key === key || textOf(one.key) === textOf(key));
    if (!pair) holder.items.push(new Pair(copy(key), node));
    else pair[this.isKey ? 'key' : 'value'] = node;
  }

  remove(): void {
    const holder = this.parent?.value;
    if (!holder || isScalar(holder) || !this.exists) return;
    const at = isSeq(holder) ? holder.items.indexOf(this.node) : holder.items.findIndex(({ key }) => key === this.key);
    if (at >= 0) holder.items.splice(at, 1);
  }
}

/** The place and all below it. Aliases are not followed. */
export function descend(place: NodePlace, withKeys = false): NodePlace[] {
  const children = isAlias(place.node) ? [] : place.children(ownEntries);
  return [
    place,
    ...children.flatMap((child) => [
      ...(withKeys && isMap(place.node) ? [child.keyPlace()] : []),
      ...descend(child, withKeys),
    ]),
  ];
}
