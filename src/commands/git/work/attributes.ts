import { resolvePath } from '../../../fs/paths.ts';
import { decode } from '../../../text/codec.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import type { Repository } from '../repository.ts';
import { prefixOf } from '../store/entries.ts';
import { readIfFile } from '../store/folder.ts';
import { unquotePath } from '../wording.ts';

/** True for `name`, false for `-name`, the text of `name=text`, and nothing for `!name`. */
export type AttributeValue = string | boolean | undefined;

export type Attributes = ReadonlyMap<string, AttributeValue>;

interface Rule {
  /** The paths that the rule is for, or the name of the macro that it defines. */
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

/** The rules of one file. Its patterns count from `prefix`, which is empty or a directory with its slash. */
interface RuleFile {
  readonly prefix: string;
  readonly rules: readonly Rule[];
}

const NO_ATTRIBUTES: Attributes = new Map();

/** For each run of git: by a directory's prefix, the files that apply in it, the weakest first. */
const filesByRun = new WeakMap<Repository, Map<string, readonly RuleFile[]>>();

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
function readRuleFile(repo: Repository, path: string, prefix = ''): RuleFile {
  let text = readIfFile(repo.fs, path[0] === '/' ? path : repo.absolute(path));
  const staged = text === undefined && repo.exists && path[0] !== '/' ? repo.index.entries.get(path) : undefined;
  if (staged) text = decode(repo.objects.bodyAtOnce(staged.oid, 'blob'));
  return { prefix, rules: (text?.replace(/^\ufeff/, '').split('\n') ?? []).flatMap(parseRule) };
}

function ruleFilesAtTop(repo: Repository): RuleFile[] {
  const { config, common } = repo;
  const usersOwn = resolvePath(repo.root, config.path('core.attributesFile') ?? `${config.userFolder}/attributes`);
  return [usersOwn, '.gitattributes', common.pathOf('info/attributes')].map((path) => readRuleFile(repo, path));
}

function ruleFilesFor(repo: Repository, prefix: string): readonly RuleFile[] {
  let known = filesByRun.get(repo);
  if (!known) {
    known = new Map([['', ruleFilesAtTop(repo)]]);
    filesByRun.set(repo, known);
  }
  const unknown: string[] = [];
  let nearest = prefix;
  for (; !known.has(nearest); nearest = prefixOf(nearest.slice(0, -1))) unknown.push(nearest);
  let files = known.get(nearest) ?? [];
  for (const below of unknown.reverse()) {
    const own = readRuleFile(repo, `${below}.gitattributes`, below);
    // `info/attributes` stays last, since it overrules every directory.
    if (own.rules.length > 0) files = files.toSpliced(-1, 0, own);
    known.set(below, files);
  }
  return files;
}

/** Call this after writing a `.gitattributes` file. */
export const forgetAttributes = (repo: Repository): void => void filesByRun.delete(repo);

/** What all files of attributes say about a path. A directory's path ends in a slash. */
export function attributesOf(repo: Repository, path: string): Attributes {
  const isDirectory = path.endsWith('/');
  const name = isDirectory ? path.slice(0, -1) : path;
  const files = ruleFilesFor(repo, prefixOf(name));
  if (files.every(({ rules }) => rules.length === 0)) return NO_ATTRIBUTES;
  const found = new Map<string, AttributeValue>();
  const macros = (): Rule[] => [BINARY, ...files.flatMap(({ prefix, rules }) => (prefix ? [] : rules))];
  // The strongest rule goes first, and the first value for a name stays.
  function take({ values }: Rule): void {
    for (const [key, value] of values.toReversed()) {
      if (found.has(key)) continue;
      found.set(key, value);
      const macro = value === true && macros().findLast(({ pattern }) => pattern === key);
      if (macro) take(macro);
    }
  }
  for (const { prefix, rules } of files.toReversed())
    for (const rule of rules.toReversed())
      if (typeof rule.pattern !== 'string' && rule.pattern.match(name.slice(prefix.length), isDirectory)) take(rule);
  return found;
}

export const attributeOf = (repo: Repository, path: string, name: string): AttributeValue =>
  attributesOf(repo, path).get(name);
