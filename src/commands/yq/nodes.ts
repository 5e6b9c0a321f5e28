// Expressions work on the parser's own nodes, so comments and styles survive an edit.
import { type Alias, type Document, isAlias, isMap, isScalar, isSeq, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import { CommandError } from '../../kernel/index.ts';

export type Value = Scalar | YAMLMap<Node, Node> | YAMLSeq<Node>;
export type Node = Value | (Alias & { target?: Value });

/** The document that a node comes from. */
export interface Source {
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

export const sequence = (items: Node[]): YAMLSeq<Node> => Object.assign(new YAMLSeq<Node>(), { items });
export const mapping = (entries: [Node, Node][]): YAMLMap<Node, Node> =>
  Object.assign(new YAMLMap<Node, Node>(), { items: entries.map(([key, value]) => new Pair(key, value)) });

export const resolve = (node: Node): Value => (isAlias(node) ? (node.target ?? scalar(null)) : node);
export const copy = (node: Node): Node => node.clone() as Node;
export const isNull = (node: Value): boolean => isScalar(node) && node.value === null;
export const isTrue = (node: Value): boolean => !isScalar(node) || (node.value !== null && node.value !== false);

/** A scalar as it is written, so that 1.10 stays 1.10. */
export function textOf(node: Node): string {
  const value = resolve(node);
  if (!isScalar(value)) throw new CommandError(`expected a scalar, but found ${tagOf(value)}`);
  return typeof value.value === 'string' ? value.value : (value.source ?? String(value.value));
}

export function tagOf(node: Value): string {
  if (node.tag) return node.tag.replace('tag:yaml.org,2002:', '!!');
  if (!isScalar(node)) return isMap(node) ? '!!map' : '!!seq';
  if (typeof node.value === 'number')
    return Number.isInteger(node.value) && !textOf(node).includes('.') ? '!!int' : '!!float';
  return node.value === null ? '!!null' : typeof node.value === 'boolean' ? '!!bool' : '!!str';
}

export const ownEntries = (map: YAMLMap<Node, Node>): [Node, Node][] =>
  map.items.map(({ key, value }) => [key, value ?? scalar(null)]);
const isMerge = (key: Node): boolean => isScalar(key) && key.value === '<<' && key.type === 'PLAIN';

/** A map's entries with those that `<<` brings in. Its own keys win. */
export function entriesOf(map: YAMLMap<Node, Node>): [Node, Node][] {
  const own = ownEntries(map);
  if (!own.some(([key]) => isMerge(key))) return own;
  const seen = new Set(own.map(([key]) => textOf(key)));
  return own.flatMap(([key, value]): [Node, Node][] => {
    if (!isMerge(key)) return [[key, value]];
    const merged = (isSeq(value) ? value.items : [value])
      .map(resolve)
      .flatMap((one) => (isMap(one) ? entriesOf(one) : []));
    return merged.filter(([name]) => !seen.has(textOf(name)) && seen.add(textOf(name)));
  });
}

/** A copy in which aliases and merges are written out. `check` is called for each node, and may stop a runaway. */
export function explode(node: Node, check: () => void): Value {
  check();
  const value = resolve(node);
  const parts = isMap(value)
    ? mapping(entriesOf(value).map(([key, item]) => [explode(key, check), explode(item, check)]))
    : isSeq(value)
      ? sequence(value.items.map((item) => explode(item, check)))
      : (copy(value) as Scalar);
  const { comment, commentBefore, tag } = value;
  return Object.assign(
    parts,
    { comment, commentBefore, tag, anchor: undefined },
    isScalar(value) ? {} : { flow: value.flow },
  );
}

/** A node and where it stands. The place need not exist until something is assigned to it. */
export class Place {
  readonly source: Source;
  readonly parent: Place | undefined;
  readonly key: Node | undefined;
  /** The place is a map's key itself. */
  isKey = false;
  /** The place is a whole document. */
  isRoot = false;
  #node: Node | undefined;

  constructor(source: Source, node: Node | undefined, parent?: Place, key?: Node) {
    this.source = source;
    this.#node = node;
    this.parent = parent;
    this.key = key;
  }

  get exists(): boolean {
    if (this.parent && this.key) this.#node ??= this.parent.#find(this.key);
    return this.#node !== undefined;
  }

  get node(): Node {
    return (this.exists && this.#node) || scalar(null);
  }

  get value(): Value {
    return resolve(this.node);
  }

  get path(): Node[] {
    return this.parent && this.key ? [...this.parent.path, this.key] : [];
  }

  /** A computed value that belongs to the same document. */
  derive(node: Node): Place {
    return new Place(this.source, node);
  }

  /** A computed value that takes this one's place, and so keeps the comments around a whole document. */
  succeed(node: Node): Place {
    return Object.assign(this.derive(node), { isRoot: this.isRoot && !isScalar(node) });
  }

  #find(key: Node): Node | undefined {
    const { value } = this;
    const name = textOf(key);
    return isMap(value)
      ? entriesOf(value).find(([one]) => textOf(one) === name)?.[1]
      : isSeq(value)
        ? value.items[Number(name)]
        : undefined;
  }

  child(key: Node): Place {
    const { value } = this;
    if (!isSeq(value))
      return new Place(
        this.source,
        undefined,
        this,
        (isMap(value) && value.items.find((pair) => textOf(pair.key) === textOf(key))?.key) || key,
      );
    if (!/^-?\d+$/.test(textOf(key))) throw new CommandError(`cannot index array with '${textOf(key)}'`);
    const index = Number(textOf(key));
    if (index < -value.items.length)
      throw new CommandError(`index [${index}] out of range, array size is ${value.items.length}`);
    return new Place(this.source, undefined, this, scalar(index < 0 ? index + value.items.length : index));
  }

  children(entries = entriesOf): Place[] {
    const { value, source } = this;
    if (isMap(value)) return entries(value).map(([key, item]) => new Place(source, item, this, key));
    return isSeq(value) ? value.items.map((item, index) => new Place(source, item, this, scalar(index))) : [];
  }

  keyPlace(): Place {
    return Object.assign(new Place(this.source, this.key ?? scalar(null), this.parent, this.key), { isKey: true });
  }

  /** Puts a copy of `given` here. The old node's comments, anchor and quotes stay. */
  assign(given: Node): void {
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

  /** The node is not one that a merge brought in. */
  #isOwn(): boolean {
    const holder = this.parent?.value;
    return !isMap(holder) || holder.items.some(({ key }) => key === this.key);
  }

  replace(node: Node): void {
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
export function descend(place: Place, withKeys = false): Place[] {
  const children = isAlias(place.node) ? [] : place.children(ownEntries);
  return [
    place,
    ...children.flatMap((child) => [
      ...(withKeys && isMap(place.node) ? [child.keyPlace()] : []),
      ...descend(child, withKeys),
    ]),
  ];
}
