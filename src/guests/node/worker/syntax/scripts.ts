// Gets classic scripts ready to run: CommonJS modules, evaluated text, and the scripts of `vm` contexts.
import { parse as findImports } from 'es-module-lexer/minimal';
import { HOOK_NAMES } from '../../protocol.ts';
import { Rewriter } from './rewriter.ts';
import { boundNames, Edits, forEachChild, hoistedNames, type PlacedNode, parseProgram } from './tree.ts';

const MAY_IMPORT = /\bimport\s*(?:\(|\/[*/])/;
/**
 * Finds `import(` in the text of an `eval`, where code hides it from bundlers. A direct `eval` cannot be intercepted.
 */
const IMPORT_IN_EVAL = /(?<=\beval\(\s*["'`][^"'`\n]{0,40})\bimport(?=\()/g;

function importsIn(source: string): number[] {
  try {
    return findImports(source)[0].flatMap(({ ss, d }) => (d >= 0 ? [ss] : []));
  } catch {
    // The engine will say what is wrong with it.
    return [];
  }
}

/**
 * Rewrites `import()`, and with `tracksContext` each `await`, to call inside/. Gives `undefined` if nothing needs that.
 */
export function rewriteScript(source: string, tracksContext: boolean): string | undefined {
  const mayImport = MAY_IMPORT.test(source);
  const edits = new Edits(source);
  if (tracksContext && /\bawait\b/.test(source))
    new Rewriter(edits, new Map(), true).statements(parseProgram(source, 'script').body);
  else if (!mayImport) return undefined;
  else for (const start of importsIn(source)) edits.replace(start, start + 'import'.length, HOOK_NAMES.import);
  const rewritten = String(edits);
  return mayImport && source.includes('eval(') ? rewritten.replace(IMPORT_IN_EVAL, () => HOOK_NAMES.import) : rewritten;
}

export interface ContextScript {
  /** It has `this` for the context's global object. Its own top-level declarations have become assignments. */
  readonly code: string;
  readonly variables: readonly string[];
  /** What `let`, `const` and `class` declare. */
  readonly lexicals: readonly string[];
  /** Every name that it assigns to, declared or not. */
  readonly assigned: readonly string[];
}

/** Wraps an assignment in a declaration, which has no value, so that the script's own value does not change. */
const QUIETLY = 'var __quiet__=void(';

function assignedNames(node: PlacedNode, names: Set<string>): Set<string> {
  if (node.type === 'AssignmentExpression' || node.type === 'ForInStatement' || node.type === 'ForOfStatement')
    for (const name of boundNames(node.left)) names.add(name);
  forEachChild(node, (child) => assignedNames(child, names));
  return names;
}

/** A `vm` context is an object and no real global scope, so a script's declarations have to be put on it. */
export function rewriteForContext(source: string): ContextScript {
  const program = parseProgram(source, 'script');
  const statements = program.body as PlacedNode[];
  const edits = new Edits(source);
  const [variables, lexicals, functions, nested]: string[][] = [[], [], [], []];
  const publish = (names: string[]): string => `;${QUIETLY}${[...names.map((name) => `this.${name}=${name}`), 0]});`;
  for (const node of statements) {
    const names = boundNames(node);
    if (node.type === 'FunctionDeclaration') functions.push(...names);
    else if (node.type === 'ClassDeclaration') {
      lexicals.push(...names);
      edits.insert(node.start, `${QUIETLY}${names[0]}=`);
      edits.insert(node.end, ');');
    } else if (node.type === 'VariableDeclaration') {
      (node.kind === 'var' ? variables : lexicals).push(...names);
      edits.replace(node.start, node.start + node.kind.length, QUIETLY);
      edits.insert(source[node.end - 1] === ';' ? node.end - 1 : node.end, ');');
    } else hoistedNames(node, nested);
  }
  const first = statements.find((node) => !('directive' in node && node.directive));
  const head = source.slice(0, first?.start);
  const code = functions.length > 0 ? head + publish(functions) + String(edits).slice(head.length) : String(edits);
  return {
    code: `${code}\n${publish([...functions, ...nested])}`,
    variables,
    lexicals,
    assigned: [...assignedNames(program, new Set())],
  };
}
