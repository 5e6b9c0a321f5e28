// Parsing JavaScript, walking its tree, and editing its text so that every line stays where it was.
import { type ESTree, parse } from 'meriyah';

export type PlacedNode = ESTree.Node & { start: number; end: number };

const PARSING = { next: true, ranges: true, webcompat: true };

/** The message of its `SyntaxError` starts with `LINE:COLUMN `. */
export function parseProgram(source: string, kind: 'module' | 'script'): PlacedNode & ESTree.Program {
  try {
    const module = kind === 'module';
    return parse(source, { ...PARSING, module, globalReturn: !module }) as PlacedNode & ESTree.Program;
  } catch (error) {
    const { loc, description } = error as { loc?: { start: { line: number; column: number } }; description: string };
    throw loc ? new SyntaxError(`${loc.start.line}:${loc.start.column} ${description}`) : error;
  }
}

export function forEachChild(node: PlacedNode, visit: (child: PlacedNode) => void): void {
  for (const key in node) {
    const value: unknown = node[key as keyof PlacedNode];
    if (typeof value !== 'object' || value === null || key === 'range') continue;
    if (!Array.isArray(value)) {
      if ('type' in value) visit(value as PlacedNode);
    } else for (const item of value) if (item) visit(item);
  }
}

export const isFunction = (node: ESTree.Node): boolean =>
  node.type === 'FunctionDeclaration' || node.type === 'FunctionExpression' || node.type === 'ArrowFunctionExpression';

/** The names that a pattern or a declaration binds. */
export function boundNames(node: ESTree.Node | null | undefined): string[] {
  switch (node?.type) {
    case 'Identifier':
      return [node.name];
    case 'VariableDeclaration':
      return node.declarations.flatMap(({ id }) => boundNames(id));
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return boundNames(node.id);
    case 'ObjectPattern':
      return node.properties.flatMap((item) => boundNames(item.type === 'Property' ? item.value : item));
    case 'ArrayPattern':
      return node.elements.flatMap(boundNames);
    case 'AssignmentPattern':
      return boundNames(node.left);
    case 'RestElement':
      return boundNames(node.argument);
    default:
      return [];
  }
}

/** The names that `var` declares anywhere in a function's body. */
export function hoistedNames(body: PlacedNode, names: string[] = []): string[] {
  forEachChild(body, (child) => {
    if (child.type === 'VariableDeclaration' && child.kind === 'var') names.push(...boundNames(child));
    else if (child.type !== 'ExpressionStatement' && /(Statement|Case|Clause)$/.test(child.type))
      hoistedNames(child, names);
  });
  return names;
}

export class Edits {
  readonly #source: string;
  readonly #edits: (readonly [start: number, end: number, text: string])[] = [];

  constructor(source: string) {
    this.#source = source;
  }

  /** The text must have no line breaks. Those of what it replaces are kept. */
  replace(start: number, end: number, text: string): void {
    this.#edits.push([start, end, text]);
  }

  insert(position: number, text: string): void {
    this.replace(position, position, text);
  }

  toString(): string {
    let result = '';
    let done = 0;
    for (const [start, end, text] of this.#edits.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
      result += this.#source.slice(done, start) + text + this.#source.slice(start, end).replace(/[^\n]+/g, '');
      done = end;
    }
    return result + this.#source.slice(done);
  }
}
