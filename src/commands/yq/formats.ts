// Reads and writes YAML, JSON and CSV.
import {
  type Node as AnyNode,
  Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  parseAllDocuments,
  type Tags,
  visit,
} from 'yaml';
import { CommandError } from '../../kernel/index.ts';
import {
  entriesOf,
  NodePlace,
  resolve,
  type SourceDocument,
  scalar,
  textOf,
  type YamlNode,
  type YamlValue,
} from './nodes.ts';

/** Numbers are written as they were read: 0755 must not become 755. */
const customTags = (tags: Tags): Tags =>
  tags.map((tag) => {
    if (typeof tag === 'string' || tag.collection || !/int|float/.test(tag.tag)) return tag;
    return {
      ...tag,
      stringify: (item, ...rest) => item.source ?? tag.stringify?.(item, ...rest) ?? String(item.value),
    };
  });

const rootOf = (source: SourceDocument, node: YamlNode): NodePlace =>
  Object.assign(new NodePlace(source, node), { isRoot: true });

export function readDocuments(text: string, file = '-', fileIndex = 0): NodePlace[] {
  // The opening comments are kept apart, so that they survive the removal of the first key. Blank lines take their
  // place, which keeps the line numbers in errors right.
  const [header] = /^(?:[ \t]*(?:#.*(?:\n|$)|\n)|---[ \t]*\n)*/.exec(text) as RegExpExecArray;
  const body = header.replace(/.+/g, '') + text.slice(header.length);
  const documents = parseAllDocuments(body, { customTags, uniqueKeys: false, resolveKnownTags: false });
  if (documents.length === 0)
    return [
      rootOf(
        { header: header.replace(/.$/, '$&\n'), file, fileIndex, index: 0 },
        Object.assign(scalar(null), { source: '' }),
      ),
    ];
  return documents.map((document, index) => {
    const [error] = document.errors;
    if (error) throw new CommandError(`bad file '${file}': yaml: ${error.message.split('\n')[0].replace(/:$/, '')}`);
    const anchors = new Map<string, AnyNode>();
    visit(document, {
      Node(_, node) {
        if (!isAlias(node)) {
          if (node.anchor) anchors.set(node.anchor, node);
          return;
        }
        if (!anchors.has(node.source))
          throw new CommandError(`bad file '${file}': yaml: unknown anchor '${node.source}' referenced`);
        Object.assign(node, { target: anchors.get(node.source) });
      },
    });
    return rootOf(
      { header: index === 0 ? header : '', document, file, fileIndex, index },
      (document.contents as YamlNode | null) ?? scalar(null),
    );
  });
}

/** Drops the flow style and the quotes that are not needed. */
export function prettify(node: YamlNode): YamlNode {
  visit(node, {
    Collection(_, one) {
      one.flow = false;
    },
    Scalar(_, one) {
      if (one.type?.startsWith('QUOTE') && !/^(y|n|yes|no|on|off)$/i.test(String(one.value)))
        one.type = scalar(one.value).type;
    },
  });
  return node;
}

/** `whole` is the document whose comments go around the node. */
export function toYaml(node: YamlNode, indent = 2, whole?: Document): string {
  const document = whole ?? new Document(null, { customTags });
  document.contents = node;
  return document.toString({
    indent: indent || 2,
    lineWidth: 0,
    flowCollectionPadding: false,
    verifyAliasOrder: false,
    doubleQuotedMinMultiLineLength: Infinity,
  });
}

export function toJson(node: YamlNode, indent: number, check: () => void, margin = '\n'): string {
  check();
  const value = resolve(node);
  if (isScalar(value))
    return typeof value.value === 'number' && /^-?[1-9]\d*$/.test(textOf(value))
      ? textOf(value)
      : JSON.stringify(value.value);
  const inner = margin + ' '.repeat(indent);
  const parts = isMap(value)
    ? entriesOf(value).map(
        ([key, item]) => `${JSON.stringify(textOf(key))}:${indent ? ' ' : ''}${toJson(item, indent, check, inner)}`,
      )
    : value.items.map((item) => toJson(item, indent, check, inner));
  const body = indent && parts.length > 0 ? inner + parts.join(`,${inner}`) + margin : parts.join(',');
  return isMap(value) ? `{${body}}` : `[${body}]`;
}

export function toCsv(value: YamlValue, separator: string): string {
  if (isScalar(value)) return textOf(value);
  if (!isSeq(value)) throw new CommandError('csv encoding only works for arrays, got: !!map');
  const field = (text: string): string =>
    text.includes(separator) || /["\r\n]|^\s/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  const line = (texts: string[]): string => texts.map(field).join(separator);
  const rows = value.items.map(resolve);
  if (rows.every(isScalar)) return line(rows.map(textOf));
  const names = isMap(rows[0]) ? entriesOf(rows[0]).map(([key]) => textOf(key)) : undefined;
  const lines = rows.map((row) => {
    if (!names || !isMap(row)) return line(isSeq(row) ? row.items.map(textOf) : [textOf(row)]);
    const cells = new Map(entriesOf(row).map(([key, item]) => [textOf(key), item]));
    return line(names.map((name) => textOf(cells.get(name) ?? scalar(''))));
  });
  return (names ? [line(names), ...lines] : lines).join('\n');
}
