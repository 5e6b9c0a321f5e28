// Rewrites the expressions that a plain function cannot hold as they are: imported names, `import()` and `import.meta`.
import type { ESTree } from 'meriyah';
import { HOOK_NAMES } from '../../protocol.ts';
import { boundNames, type Edits, forEachChild, hoistedNames, type PlacedNode } from './tree.ts';

export const META = '__meta__';

type FunctionNode = ESTree.FunctionDeclaration | ESTree.FunctionExpression | ESTree.ArrowFunctionExpression;

export class Rewriter {
  awaitsAtTopLevel = false;
  readonly #edits: Edits;
  /** The expression that stands for each imported name. A name is taken out while a local one hides it. */
  readonly #imports: Map<string, string>;
  readonly #tracksContext: boolean;
  #functionDepth = 0;
  #statementStart = -1;

  /** With `tracksContext`, each `await` calls inside/async-context.ts, so that `AsyncLocalStorage` can follow it. */
  constructor(edits: Edits, imports: ReadonlyMap<string, string>, tracksContext: boolean) {
    this.#edits = edits;
    this.#imports = new Map(imports);
    this.#tracksContext = tracksContext;
  }

  statements(list: readonly ESTree.Node[]): void {
    for (const statement of list as PlacedNode[]) {
      this.#statementStart = statement.start;
      this.visit(statement);
    }
  }

  readonly visit = (given: ESTree.Node | null | undefined): void => {
    const node = given as PlacedNode | null | undefined;
    switch (node?.type) {
      case undefined:
      case 'Literal':
      case 'BreakStatement':
      case 'ContinueStatement':
        break;
      case 'Identifier':
        this.#reference(node, (target) => target);
        break;
      case 'MemberExpression':
        this.visit(node.object);
        if (node.computed) this.visit(node.property);
        break;
      case 'Property':
      case 'MethodDefinition':
      case 'PropertyDefinition':
      case 'AccessorProperty':
        this.#member(node);
        break;
      case 'LabeledStatement':
        this.visit(node.body);
        break;
      case 'CallExpression':
        this.#callee(node.callee);
        node.arguments.forEach(this.visit);
        break;
      case 'TaggedTemplateExpression':
        this.#callee(node.tag);
        this.visit(node.quasi);
        break;
      case 'MetaProperty':
        if (node.meta.name === 'import') this.#edits.replace(node.start, node.end, META);
        break;
      case 'ImportExpression':
        this.#edits.replace(node.start, node.start + 'import'.length, HOOK_NAMES.import);
        forEachChild(node, this.visit);
        break;
      case 'AwaitExpression':
        this.#awaited(node.start + 'await'.length, node.argument, node.end, HOOK_NAMES.suspend);
        break;
      default:
        this.#scopeOrOther(node as PlacedNode);
    }
  };

  #scopeOrOther(node: PlacedNode): void {
    const visitChildren = (): void => forEachChild(node, this.visit);
    switch (node.type) {
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression':
        this.#function(node);
        break;
      case 'BlockStatement':
        this.#scope(
          () => node.body.flatMap(boundNames),
          () => this.statements(node.body),
        );
        break;
      case 'StaticBlock':
        this.#scope(
          () => [...hoistedNames(node), ...node.body.flatMap(boundNames)],
          () => this.statements(node.body),
        );
        break;
      case 'SwitchStatement':
        this.visit(node.discriminant);
        this.#scope(
          () => node.cases.flatMap(({ consequent }) => consequent.flatMap(boundNames)),
          () => node.cases.forEach(this.visit),
        );
        break;
      case 'SwitchCase':
        this.visit(node.test);
        this.statements(node.consequent);
        break;
      case 'ClassExpression':
        this.#scope(() => boundNames(node.id), visitChildren);
        break;
      case 'CatchClause':
        this.#scope(() => boundNames(node.param), visitChildren);
        break;
      case 'ForStatement':
        this.#scope(() => (node.init?.type === 'VariableDeclaration' ? boundNames(node.init) : []), visitChildren);
        break;
      case 'ForInStatement':
      case 'ForOfStatement':
        this.#scope(
          () => (node.left.type === 'VariableDeclaration' ? boundNames(node.left) : []),
          () => this.#loop(node),
        );
        break;
      default:
        visitChildren();
    }
  }

  #scope(declared: () => string[], visitInside: () => void): void {
    const imports = this.#imports;
    const hidden = imports.size === 0 ? [] : declared().filter((name) => imports.has(name));
    const targets = hidden.map((name) => imports.get(name) as string);
    for (const name of hidden) imports.delete(name);
    visitInside();
    for (const [index, name] of hidden.entries()) imports.set(name, targets[index]);
  }

  #function({ type, params, body, ...rest }: FunctionNode): void {
    const ownName = type === 'FunctionExpression' && 'id' in rest ? rest.id : undefined;
    this.#functionDepth++;
    this.#scope(
      () => [ownName, ...params].flatMap(boundNames),
      () => {
        params.forEach(this.visit);
        this.#scope(
          () => (body?.type === 'BlockStatement' ? hoistedNames(body as PlacedNode) : []),
          () => this.visit(body),
        );
      },
    );
    this.#functionDepth--;
  }

  #loop(node: ESTree.ForInStatement | ESTree.ForOfStatement): void {
    const right = node.right as PlacedNode;
    this.visit(node.left);
    if ('await' in node && node.await) this.#awaited(right.start, right, right.end, HOOK_NAMES.iterate);
    else this.visit(right);
    this.visit(node.body);
  }

  #awaited(start: number, operand: ESTree.Node, end: number, hook: string): void {
    this.awaitsAtTopLevel ||= this.#functionDepth === 0;
    if (this.#tracksContext) this.#edits.insert(start, ` ${hook}(`);
    this.visit(operand);
    if (this.#tracksContext) this.#edits.insert(end, ')');
  }

  #member(node: ESTree.Property | ESTree.MethodDefinition | ESTree.PropertyDefinition | ESTree.AccessorProperty): void {
    const key = node.key as PlacedNode;
    if (node.computed) this.visit(key);
    else if ('shorthand' in node && node.shorthand && key.type === 'Identifier' && this.#imports.has(key.name))
      this.#edits.insert(key.start, `${key.name}: `);
    this.visit(node.value);
  }

  /** An imported function is called without a `this`. The line before it may have left out its semicolon. */
  #callee(given: ESTree.Node): void {
    const node = given as PlacedNode;
    if (node.type !== 'Identifier') this.visit(node);
    else this.#reference(node, (target) => `${node.start === this.#statementStart ? ';' : ''}(0,${target})`);
  }

  #reference({ name, start, end }: PlacedNode & ESTree.Identifier, write: (target: string) => string): void {
    const target = this.#imports.get(name);
    if (target !== undefined) this.#edits.replace(start, end, write(target));
  }
}
