import { isScalar } from 'yaml';
import { CommandError, defineCommand, type OptionValues, readText, withContents } from '../../kernel/index.ts';
import { YqEvaluator } from './evaluator.ts';
import { prettify, readDocuments, toCsv, toJson, toYaml } from './formats.ts';
import { FUNCTION_NAMES } from './functions.ts';
import { isTrue, type NodePlace, textOf } from './nodes.ts';
import { parseExpression } from './parser.ts';

const options = {
  inplace: { short: 'i', help: 'write the result to the first file' },
  nullInput: { short: 'n', help: 'read nothing, and start from null' },
  outputFormat: {
    short: 'o',
    value: 'FORMAT',
    choices: ['auto', 'yaml', 'json', 'csv', 'tsv'],
    help: 'by default JSON for a .json file, and else YAML',
  },
  inputFormat: { short: 'p', value: 'FORMAT', choices: ['auto', 'yaml', 'json'], help: 'what the input is' },
  indent: {
    short: 'I',
    value: 'N',
    parse: Number,
    default: 2,
    help: 'indent by N spaces; with 0, JSON takes one line',
  },
  prettyPrint: { short: 'P', long: 'prettyPrint', help: 'use block style, and only the quotes that are needed' },
  unwrapScalar: { short: 'r', long: 'unwrapScalar', help: 'print a string without quotes in JSON too' },
  exitStatus: { short: 'e', help: 'fail unless some result is neither null nor false' },
  noDoc: { short: 'N', help: 'print no --- between documents' },
  noColors: { short: 'M', help: 'there are no colours, so this changes nothing' },
  fromFile: { value: 'FILE', help: 'read the expression from FILE' },
  help: { short: 'h', help: 'print this text' },
  version: { short: 'V', help: 'print the version' },
} as const;

function print(
  results: NodePlace[],
  format: string,
  flags: OptionValues<typeof options>,
  evaluator: YqEvaluator,
): string {
  const texts = results.map(({ node, value, source, isRoot }, at) => {
    if (format === 'csv' || format === 'tsv') return `${toCsv(value, format === 'csv' ? ',' : '\t')}\n`;
    if (format === 'json')
      return `${flags.unwrapScalar && isScalar(value) ? textOf(value) : toJson(node, flags.indent, evaluator.counter())}\n`;
    const separator = at > 0 && results[at - 1].source !== source && !flags.noDoc ? '---\n' : '';
    let header = isRoot ? source.header : '';
    if (separator || flags.noDoc) header = header.replace(/^---.*\n/m, '');
    if (isRoot && header && isScalar(node) && node.source === '') return separator + header;
    if (isScalar(node) && !(isRoot && flags.inplace)) return `${separator}${textOf(node)}\n`;
    const whole = isRoot ? source.document : undefined;
    if (whole?.directives && (at > 0 || source.index > 0 || flags.noDoc)) whole.directives.docStart = null;
    return separator + header + toYaml(flags.prettyPrint ? prettify(node) : node, flags.indent, whole);
  });
  return texts.join('');
}

export const yq = defineCommand({
  name: 'yq',
  summary: "Query and edit YAML and JSON, as Mike Farah's yq 4 does. Comments and blank lines stay.",
  usage: '[eval | eval-all] [OPTION]... [EXPRESSION] [FILE]...',
  options,
  notes: `Operators: | , = |= += -= *= + - * / % == != < <= > >= // and or as ireduce .. ...
Functions: ${FUNCTION_NAMES.join(' ').replace(/(.{90,}?) /g, '$1\n')}`,
  deviations: [
    'It reads only YAML and JSON.',
    'It keeps blank lines, and writes << without !!merge.',
    "An assignment to a merged key leaves the anchor's map as it is.",
  ],
  missing: ['-0', '-C', '-f', '-s', '--expression', '--header-preprocess'],
  version: '(tabshell, compatible with https://github.com/mikefarah/yq/) version v4',
  rewrite: (args) =>
    args.map((argument) => argument.replace(/^(-[a-zA-Z]*[opI])=/, '$1').replace(/^(-o)?yml$/, '$1yaml')),
  *run(proc, flags, operands) {
    const [first] = operands;
    if (/^(e|eval|ea|eval-all)$/.test(first)) operands.shift();
    const isFile = operands[0] === '-' || (!flags.nullInput && proc.fs.find(operands[0] ?? '.')?.type === 'file');
    let source = '.';
    if (flags.fromFile) source = yield* readText(proc, flags.fromFile);
    else if (!isFile) source = operands.shift() ?? '.';
    const expression = parseExpression(source);
    if (flags.nullInput && operands.length > 0)
      throw new CommandError('cannot pass files in when using null-input flag');
    if (flags.inplace && (operands[0] ?? '-') === '-')
      throw new CommandError('write in place flag only applicable when giving an expression and at least one file');
    if (!(Number.isInteger(flags.indent) && flags.indent >= 0 && flags.indent < 100))
      throw new CommandError('invalid indent');
    const files = operands.length > 0 ? operands : ['-'];
    if (!flags.inputFormat && /\.(xml|toml|csv|tsv|properties)$/.test(files[0]))
      throw new CommandError(`${files[0]}: only YAML and JSON can be read`);
    const texts: string[] = [];
    for (const file of files) texts.push(flags.nullInput ? '' : yield* readText(proc, file));
    if (flags.inplace && !texts[0].isWellFormed()) throw new CommandError(`bad file '${files[0]}': invalid UTF-8`);
    const isJson = files[0].endsWith('.json') && (flags.inputFormat ?? 'auto') === 'auto';
    let format = flags.outputFormat ?? 'auto';
    if (format === 'auto') format = isJson ? 'json' : 'yaml';
    const { output, isFound } = yield* withContents(proc, () => {
      const documents = texts.flatMap((text, index) =>
        readDocuments(text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n'), files[index], index),
      );
      if (isJson || flags.inputFormat === 'json') for (const { node } of documents) prettify(node);
      const isJoint = first === 'ea' || first === 'eval-all';
      const evaluator = new YqEvaluator(proc, new Set(isJoint ? documents : []));
      const results = (isJoint ? [documents] : documents.map((one) => [one])).flatMap((inputs) =>
        evaluator.run(expression, inputs),
      );
      return { output: print(results, format, flags, evaluator), isFound: results.some(({ value }) => isTrue(value)) };
    });
    if (!flags.inplace) yield* proc.stdout.write(output);
    if (flags.exitStatus && !isFound) throw new CommandError('no matches found');
    if (!flags.inplace) return;
    const bom = texts[0][0] === '\ufeff' ? texts[0][0] : '';
    proc.fs.writeFile(files[0], bom + (/^[^\n]*\r\n/.test(texts[0]) ? output.replaceAll('\n', '\r\n') : output));
  },
});
