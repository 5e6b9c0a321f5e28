import { ancestorsOf } from '../../../fs/paths.ts';
import { IgnoreRules } from '../../../text/gitignore.ts';
import type { Repository } from '../repository.ts';
import { readIfFile } from '../store/folder.ts';

type Value = string | boolean | undefined;
type Rule = [pattern: IgnoreRules, words: string[]];

const rulesByRun = new WeakMap<Repository, Map<string, Rule[]>>();

function rulesIn(repo: Repository, file: string): Rule[] {
  const files = rulesByRun.get(repo) ?? new Map<string, Rule[]>();
  const rules =
    files.get(file) ??
    (readIfFile(repo.fs, file)?.split('\n') ?? []).map((line): Rule => {
      const [pattern, ...words] = line.trim().split(/\s+/);
      return [
        new IgnoreRules(pattern),
        words.flatMap((word) => (word === 'binary' ? ['-diff', '-merge', '-text'] : word)),
      ];
    });
  rulesByRun.set(repo, files.set(file, rules));
  return rules;
}

/** What `.gitattributes` files say: true for `name`, false for `-name`, or the text of `name=text`. */
export function attributeOf(repo: Repository, path: string, name: string): Value {
  let value: Value;
  const files = ['', ...ancestorsOf(path).map((directory) => `${directory}/`)].map((prefix) => [
    repo.absolute(`${prefix}.gitattributes`),
    prefix,
  ]);
  for (const [file, prefix] of [...files, [repo.common.pathOf('info/attributes'), '']]) {
    for (const [pattern, words] of rulesIn(repo, file)) {
      const word = words.findLast((one) => one.replace(/^[-!]|=.*/g, '') === name);
      if (word && pattern.match(path.slice(prefix.length), false))
        value = word[0] === '!' ? undefined : (word.split('=')[1] ?? word[0] !== '-');
    }
  }
  return value;
}
