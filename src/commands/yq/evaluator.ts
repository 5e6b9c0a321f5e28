import { isMap, isScalar, isSeq } from 'yaml';
import { CommandError, checkStringLength, LimitError, type Process } from '../../kernel/index.ts';
import { ATTRIBUTES } from './attributes.ts';
import { toYaml } from './formats.ts';
import { callFunction } from './functions.ts';
import { copy, isNull, isTrue, mapping, type NodePlace, scalar, sequence, textOf, type YamlNode } from './nodes.ts';
import { matchesText, operate } from './operators.ts';
import type { YqExpression } from './parser.ts';

type ExpressionOf<Kind> = Extract<YqExpression, { kind: Kind }>;

export class YqEvaluator {
  readonly proc: Process;
  /** Under eval-all, the documents, which an operator takes all at once. */
  readonly #together: ReadonlySet<NodePlace>;
  readonly #variables: ReadonlyMap<string, NodePlace[]>;

  constructor(
    proc: Process,
    together: ReadonlySet<NodePlace> = new Set(),
    variables: ReadonlyMap<string, NodePlace[]> = new Map(),
  ) {
    this.proc = proc;
    this.#together = together;
    this.#variables = variables;
  }

  /** Gives a function to call for each node that is made. It stops aliases that multiply without bound. */
  counter(): () => void {
    let count = 0;
    return () => {
      if (++count > this.proc.limits.words) throw new LimitError(this.proc.limits, 'words');
    };
  }

  run(expression: YqExpression, inputs: NodePlace[]): NodePlace[] {
    if (expression.kind === 'binary' && expression.operator === '|' && !isBinding(expression.left)) {
      return this.run(expression.right, this.run(expression.left, inputs));
    }
    if (expression.kind === 'binary' && expression.operator === ',')
      return [...this.run(expression.left, inputs), ...this.run(expression.right, inputs)];
    const isJoint =
      (expression.kind === 'binary' || expression.kind === 'array') &&
      inputs.length > 0 &&
      inputs.every((one) => this.#together.has(one));
    const results = isJoint
      ? this.#step(expression, inputs)
      : inputs.flatMap((input) => this.#step(expression, [input]));
    if (results.length > this.proc.limits.words) throw new LimitError(this.proc.limits, 'words');
    return results;
  }

  /** The first result, or null. */
  first(expression: YqExpression, input: NodePlace): NodePlace {
    return this.run(expression, [input])[0] ?? input.derive(scalar(null));
  }

  #with(name: YqExpression, places: NodePlace[]): YqEvaluator {
    if (name.kind !== 'variable') throw new CommandError("'as' needs a $variable on its right");
    return new YqEvaluator(this.proc, this.#together, new Map(this.#variables).set(name.name, places));
  }

  #step(expression: YqExpression, inputs: NodePlace[]): NodePlace[] {
    const [input] = inputs;
    switch (expression.kind) {
      case 'literal':
        return [input.derive(Object.assign(scalar(expression.value), { source: expression.source }))];
      case 'text': {
        const values = expression.parts.map((part) => this.first(part, input).value);
        return [
          input.derive(
            scalar(values.map((value) => (isScalar(value) ? textOf(value) : toYaml(value).trimEnd())).join('')),
          ),
        ];
      }
      case 'variable': {
        const places = this.#variables.get(expression.name);
        if (!places) throw new CommandError(`$${expression.name} is not defined`);
        return places;
      }
      case 'index':
        return this.run(expression.of, inputs).flatMap((place) => this.#index(expression, place, input));
      case 'slice':
        return this.run(expression.of, inputs).map((place) => {
          const [from, to] = [expression.from, expression.to].map(
            (end) => end && Number(textOf(this.first(end, input).node)),
          );
          const { value } = place;
          return place.derive(
            isSeq(value) ? sequence(value.items.slice(from, to)) : scalar([...textOf(value)].slice(from, to).join('')),
          );
        });
      case 'array':
        return [
          input.derive(
            sequence(expression.body ? this.run(expression.body, inputs).map(({ node }) => copy(node)) : []),
          ),
        ];
      case 'object': {
        let objects: [YamlNode, YamlNode][][] = [[]];
        for (const [key, value] of expression.entries) {
          const entries = this.run(key, inputs).flatMap((name) =>
            this.run(value, inputs).map(({ node }): [YamlNode, YamlNode] => [name.node, node]),
          );
          objects = objects.flatMap((object) => entries.map((entry) => [...object, entry]));
        }
        return objects.map((entries) => input.derive(copy(mapping(entries))));
      }
      case 'call':
        return callFunction(this, expression.name, expression.args, input);
      case 'binary':
        return this.#binary(expression, inputs);
    }
  }

  #index({ key, optional }: ExpressionOf<'index'>, place: NodePlace, input: NodePlace): NodePlace[] {
    if (!key) return place.children();
    const { value } = place;
    if (isScalar(value) && !isNull(value)) return [];
    return this.run(key, [input]).flatMap(({ node }) => {
      const name = textOf(node);
      if (isMap(value) && name.includes('*'))
        return place.children().filter((child) => matchesText(textOf(child.key as YamlNode), name));
      return optional && isSeq(value) && !/^-?\d+$/.test(name) ? [] : [place.child(node)];
    });
  }

  #binary({ operator, left, right }: ExpressionOf<'binary'>, inputs: NodePlace[]): NodePlace[] {
    const [input] = inputs;
    if (operator === 'as') throw new CommandError("'as' must be followed by a pipe");
    if (isBinding(left)) {
      const values = this.run(left.left, inputs).map((place) => place.derive(copy(place.node)));
      if (operator === '|') return values.flatMap((value) => this.#with(left.right, [value]).run(right, inputs));
      if (operator === 'ireduce' && right.kind === 'call' && right.name === ';') {
        return values.reduce(
          (sum, value) => this.#with(left.right, [value]).run(right.args[1], sum),
          this.run(right.args[0], [input]),
        );
      }
    }
    if (operator === 'ireduce') throw new CommandError('ireduce is written as: VALUES as $x ireduce (START; STEP)');
    if (/^(=|\|=|[-+*]=.*)$/.test(operator)) {
      this.#assign(operator, left, right, inputs);
      return inputs;
    }
    const orNull = (places: NodePlace[]): NodePlace[] => (places.length > 0 ? places : [input.derive(scalar(null))]);
    const lefts = this.run(left, inputs);
    if (operator === '//')
      return orNull(lefts).flatMap((place) => (isTrue(place.value) ? [place] : this.run(right, inputs)));
    if (operator === 'and' || operator === 'or') {
      const deciding = orNull(lefts).flatMap((place) =>
        isTrue(place.value) === (operator === 'or') ? [place] : orNull(this.run(right, inputs)),
      );
      return deciding.map(({ value }) => input.derive(scalar(isTrue(value))));
    }
    const rights = this.run(right, inputs);
    const fill =
      /^[=!<>]/.test(operator) || (operator === '+' && lefts.length + rights.length > 0)
        ? orNull
        : (places: NodePlace[]) => places;
    return fill(lefts).flatMap((a) =>
      fill(rights).map((b) => {
        const node = operate(operator, a, b);
        if (isScalar(node) && typeof node.value === 'string') checkStringLength(this.proc.limits, node.value.length);
        return a.succeed(node);
      }),
    );
  }

  #assign(operator: string, left: YqExpression, right: YqExpression, inputs: NodePlace[]): void {
    const last = left.kind === 'binary' && left.operator === '|' ? left : undefined;
    const attribute = last?.right.kind === 'call' ? ATTRIBUTES[last.right.name] : undefined;
    const targets = this.run(attribute && last ? last.left : left, inputs);
    const given = operator === '|=' ? [] : this.run(right, inputs).map((place) => place.derive(copy(place.node)));
    // Children go first, so that an update of their parent sees the result.
    for (const target of operator === '|=' ? targets.reverse() : targets) {
      for (const value of operator === '|=' ? this.run(right, [target]).slice(0, 1) : given) {
        if (attribute) attribute.set(target, textOf(value.node));
        else target.assign(/^[=|]/.test(operator) ? value.node : operate(operator.replace('=', ''), target, value));
      }
    }
  }
}

const isBinding = (expression: YqExpression): expression is ExpressionOf<'binary'> & { operator: 'as' } =>
  expression.kind === 'binary' && expression.operator === 'as';
