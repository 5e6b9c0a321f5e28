// Rewrites the two things in a script that cannot be replaced from outside it: `location` and `import()`.
import type { Node } from 'estree';
import { parse } from 'meriyah';

/** A global function that gives the page's own `location` for the frame's, and any other value as it is. */
export const LOCATION_FILTER = '__previewLocation';

/** The fields of a node that hold values which are only read. */
const READ_FIELDS = ['object', 'init', 'right', 'arguments', 'expressions'];
const GLOBAL_OBJECTS = ['window', 'self', 'globalThis', 'document'];

interface TextEdit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const isNamed = (node: Node, names: readonly string[]): boolean =>
  node.type === 'Identifier' && names.includes(node.name);

const isLocation = (node: Node): boolean =>
  isNamed(node.type === 'MemberExpression' && !node.computed ? node.property : node, ['location']);

function collectEdits(root: Node, importer: string | undefined): TextEdit[] {
  const edits: TextEdit[] = [];
  const insert = (at: number, text: string): number => edits.push({ start: at, end: at, text });
  // A node is fragile inside `a?.b.c` or `new a.b`, where wrapping it in a call would change the meaning.
  const pending = [{ node: root, isRead: false, isFragile: false }];
  for (const { node, isRead, isFragile } of pending) {
    const [start, end] = node.range ?? [0, 0];
    const filter = (after: string): void => {
      insert(start, `${LOCATION_FILTER}(`);
      insert(end, after);
    };
    if (isRead && !isFragile && isLocation(node)) filter(')');
    if (node.type === 'ImportExpression' && importer)
      edits.push({
        start,
        end: start + 'import'.length,
        text: `Object((name) => importShim(name, ${JSON.stringify(importer)}))`,
      });
    const target = node.type === 'AssignmentExpression' ? node.left : undefined;
    if (
      target?.type === 'MemberExpression' &&
      target.range &&
      isLocation(target) &&
      isNamed(target.object, GLOBAL_OBJECTS)
    )
      edits.push({ start: target.range[0], end: target.range[1], text: `${LOCATION_FILTER}(window.location).href` });
    for (const [field, value] of Object.entries(node)) {
      const continuesChain = isFragile && (field === 'object' || field === 'callee');
      const startsChain = node.type === 'ChainExpression' || (node.type === 'NewExpression' && field === 'callee');
      for (const child of [value].flat() as (Node | null)[])
        if (child?.type)
          pending.push({ node: child, isRead: READ_FIELDS.includes(field), isFragile: continuesChain || startsChain });
    }
  }
  return edits.sort((a, b) => a.start - b.start);
}

/** `url` is that of a classic script. A module has none here, because es-module-shims sees to its imports. */
export function adaptScript(source: string, url?: string): string {
  if (!/\blocation\b|\bimport\s*\(/.test(source) || source.includes(LOCATION_FILTER)) return source;
  let tree: Node;
  try {
    tree = parse(source, { module: !url, globalReturn: true, next: true, webcompat: true, ranges: true }) as Node;
  } catch {
    // The browser reports the syntax error.
    return source;
  }
  let [adapted, copied] = ['', 0];
  for (const { start, end, text } of collectEdits(tree, url)) {
    // Minified code may have a keyword right before an expression that starts with a bracket.
    adapted += `${source.slice(copied, start)} ${text}`;
    copied = end;
  }
  return adapted + source.slice(copied);
}
