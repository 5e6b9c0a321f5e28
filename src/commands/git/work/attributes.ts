import { ancestorsOf, resolvePath } from '../../../fs/paths.ts';
import { decode } from '../../../text/codec.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import type { Repository } from '../repository.ts';
import { readIfFile } from '../store/folder.ts';
import { unquotePath } from '../wording.ts';

/** True for `name`, false for `-name`, the text of `name=text`, and nothing for `!name`. */
export type AttributeValue = string | boolean | undefined;

export type Attributes = ReadonlyMap<string, AttributeValue>;

interface Rule {
  /** A macro has a name instead. */
  readonly pattern: IgnoreRules | string;
  readonly values: readonly (readonly [name: string, value: AttributeValue])[];
}

const BINARY: Rule = {
  pattern: 'binary',
  values: [
    ['diff', false],
    ['merge', false],
    ['text', false],
  ],
};

const rulesByRun = new WeakMap<Repository, Map<string, Rule[]>>();

function parseRule(line: string): Rule | [] {
  const [, pattern, rest] = /^\s*("(?:[^"\\]|\\.)*"|[^\s#!]\S*)(.*)/s.exec(line) ?? [];
  if (!pattern) return [];
  const values = (rest.match(/\S+/g) ?? []).map((word) => {
    const [name, text] = word.replace(/^[-!]/, '').split(/=(.*)/);
    return [name, word[0] === '!' ? undefined : word[0] !== '-' && (text ?? true)] as const;
  });
  return {
    pattern: pattern.startsWith('[attr]') ? pattern.slice('[attr]'.length) : new IgnoreRules(unquotePath(pattern)),
    values,
  };
}

/** `path` is absolute, or that of a file in the work tree. One that is missing there is read from the index. */
function rulesIn(repo: Repository, path: string): Rule[] {
  const files = rulesByRun.get(repo) ?? new Map<string, Rule[]>();
  let rules = files.get(path);
  if (rules) return rules;
  let text = readIfFile(repo.fs, path[0] === '/' ? path : repo.absolute(path));
  const staged = text === undefined && repo.exists ? repo.index.entries.get(path) : undefined;
  if (staged) text = decode(repo.objects.bodyAtOnce(staged.oid, 'blob'));
  rules = (text?.replace(/^\ufeff/, '').split('\n') ?? []).flatMap(parseRule);
  rulesByRun.set(repo, files.set(path, rules));
  return rules;
}

/** For when files of attributes have been written. */
export const forgetAttributes = (repo: Repository): void => void rulesByRun.delete(repo);

/** What all files of attributes say about a path. */
export function attributesOf(repo: Repository, path: string): Attributes {
  const { config, common } = repo;
  const sources = [
    [resolvePath(repo.root, config.path('core.attributesFile') ?? `${config.userFolder}/attributes`), ''],
    ...['', ...ancestorsOf(path).map((directory) => `${directory}/`)].map((prefix) => [
      `${prefix}.gitattributes`,
      prefix,
    ]),
    [common.pathOf('info/attributes'), ''],
  ];
  const found = new Map<string, AttributeValue>();
  const macros = (): Rule[] => [BINARY, ...sources.flatMap(([file, prefix]) => (prefix ? [] : rulesIn(repo, file)))];
  // The strongest rule goes first, and the first value for a name stays.
  function take({ values }: Rule): void {
    for (const [name, value] of values.toReversed()) {
      if (found.has(name)) continue;
      found.set(name, value);
      const macro = value === true && macros().findLast(({ pattern }) => pattern === name);
      if (macro) take(macro);
    }
  }
  for (const [file, prefix] of sources.toReversed()) {
    for (const rule of rulesIn(repo, file).toReversed())
      if (
        typeof rule.pattern !== 'string' &&
        rule.pattern.match(path.slice(prefix.length).replace(/\/$/, ''), path.endsWith('/'))
      )
        take(rule);
  }
  return found;
}

export const attributeOf = (repo: Repository, path: string, name: string): AttributeValue =>
  attributesOf(repo, path).get(name);
