// Turns an ES module into a generator function, because neither engine can load a module in the middle of a call.
import type { ESTree } from 'meriyah';
import { HOOK_NAMES } from '../../protocol.ts';
import { META, Rewriter } from './rewriter.ts';
import { boundNames, Edits, type PlacedNode, parseProgram } from './tree.ts';

export interface CompiledModule {
  /**
   * `head + body` is a generator function of `(exportGetters, meta, dynamicImport, ...namespaces)`. Its first step
   * hands over a getter for each name in `exported`, and its second runs the module.
   */
  readonly head: string;
  readonly body: string;
  /** The specifiers that the module imports from, in order. Other fields refer to them by index. */
  readonly requests: readonly string[];
  /** The names that it needs of each request. */
  readonly needs: readonly (readonly [request: number, name: string])[];
  readonly exported: readonly string[];
  /** The requests of its `export *`. */
  readonly stars: readonly number[];
  readonly awaits: boolean;
}

const DEFAULT = '__default__';
const GAP = String.raw`(?:\s|//.*|/\*[^]*?\*/)*`;
const EXPORT_DEFAULT = new RegExp(`export${GAP}default`, 'y');
const FUNCTION_KEYWORDS = new RegExp(`(?:async${GAP})?function(?:${GAP}\\*)?`, 'y');

const nameOf = (node: ESTree.Node): string =>
  node.type === 'Identifier' ? node.name : String((node as ESTree.Literal).value);

const variableOf = (request: number): string => `__${request}__`;

class ModuleCompiler {
  readonly #source: string;
  readonly #edits: Edits;
  readonly #requests: string[] = [];
  readonly #needs: [number, string][] = [];
  readonly #stars: number[] = [];
  readonly #imports = new Map<string, string>();
  /** The expression that gives each export. */
  readonly #exports = new Map<string, string>();
  #prologue = '';

  constructor(source: string) {
    this.#source = source;
    this.#edits = new Edits(source);
  }

  compile(tracksContext: boolean): CompiledModule {
    const statements = parseProgram(this.#source, 'module').body as PlacedNode[];
    for (const statement of statements) this.#link(statement);
    const rewriter = new Rewriter(this.#edits, this.#imports, tracksContext);
    for (const statement of statements) {
      if (!/^(Import|Export)\w*Declaration$/.test(statement.type)) rewriter.statements([statement]);
      else if (statement.type === 'ExportDefaultDeclaration') this.#exportDefault(statement, rewriter);
      else this.#declare(statement, rewriter);
    }
    const parameters = ['__export__', META, HOOK_NAMES.import, ...this.#requests.map((_, index) => variableOf(index))];
    const getters = [...this.#exports.values()].map((value) => `()=>${value}`);
    const keyword = rewriter.awaitsAtTopLevel ? 'async function' : 'function';
    return {
      head: `(${keyword}*(${parameters}){'use strict';__export__([${getters}]);${this.#prologue}yield;`,
      body: `${this.#edits}\n})`,
      requests: this.#requests,
      needs: this.#needs,
      exported: [...this.#exports.keys()],
      stars: this.#stars,
      awaits: rewriter.awaitsAtTopLevel,
    };
  }

  #request({ value }: ESTree.Literal): number {
    const index = this.#requests.indexOf(String(value));
    return index >= 0 ? index : this.#requests.push(String(value)) - 1;
  }

  #need(request: number, name: string): string {
    this.#needs.push([request, name]);
    return `${variableOf(request)}[${JSON.stringify(name)}]`;
  }

  /** Takes in a statement that names another module. */
  #link(node: PlacedNode): void {
    if (node.type === 'ImportDeclaration') {
      const request = this.#request(node.source);
      for (const specifier of node.specifiers) {
        const name = specifier.type === 'ImportSpecifier' ? nameOf(specifier.imported) : 'default';
        const isNamespace = specifier.type === 'ImportNamespaceSpecifier';
        this.#imports.set(specifier.local.name, isNamespace ? variableOf(request) : this.#need(request, name));
      }
    } else if (node.type === 'ExportAllDeclaration') {
      const request = this.#request(node.source);
      if (node.exported) this.#exports.set(nameOf(node.exported), variableOf(request));
      else this.#stars.push(request);
    } else if (node.type === 'ExportNamedDeclaration' && node.source) {
      const request = this.#request(node.source);
      for (const { local, exported } of node.specifiers)
        this.#exports.set(nameOf(exported), this.#need(request, nameOf(local)));
    }
  }

  #declare(node: PlacedNode, rewriter: Rewriter): void {
    const declaration = (node.type === 'ExportNamedDeclaration' ? node.declaration : null) as PlacedNode | null;
    this.#edits.replace(node.start, declaration ? node.start + 'export'.length : node.end, ';     ');
    for (const name of boundNames(declaration)) this.#exports.set(name, name);
    rewriter.visit(declaration);
    if (node.type !== 'ExportNamedDeclaration' || node.source) return;
    for (const { local, exported } of node.specifiers)
      this.#exports.set(nameOf(exported), this.#imports.get(nameOf(local)) ?? nameOf(local));
  }

  #exportDefault(node: PlacedNode & ESTree.ExportDefaultDeclaration, rewriter: Rewriter): void {
    const declaration = node.declaration as PlacedNode;
    const [ownName] = declaration.type.endsWith('Declaration') ? boundNames(declaration) : [];
    const isHoisted = declaration.type === 'FunctionDeclaration';
    // As the value of a property named `default`, an anonymous class or function gets that name.
    const opening = ownName || isHoisted ? ';'.padEnd('export default'.length) : `;const{default:${DEFAULT}}={default:`;
    this.#edits.replace(node.start, this.#after(EXPORT_DEFAULT, node.start), opening);
    this.#exports.set('default', ownName ?? DEFAULT);
    if (isHoisted && !ownName) {
      this.#edits.insert(this.#after(FUNCTION_KEYWORDS, declaration.start), ` ${DEFAULT}`);
      this.#prologue = `({}).constructor.defineProperty(${DEFAULT},'name',{value:'default'});`;
    }
    rewriter.visit(declaration);
    if (!ownName && !isHoisted) this.#edits.insert(this.#source[node.end - 1] === ';' ? node.end - 1 : node.end, '};');
  }

  #after(pattern: RegExp, start: number): number {
    pattern.lastIndex = start;
    pattern.test(this.#source);
    return pattern.lastIndex;
  }
}

export const compileModule = (source: string, tracksContext: boolean): CompiledModule =>
  new ModuleCompiler(source).compile(tracksContext);
