import { compileGlob } from '../../../text/glob/index.ts';

/** In zip and unzip, an option such as `-x` takes all the words up to the next option. This repeats it for each. */
export const spreadLists =
  (lists: RegExp) =>
  (args: readonly string[]): string[] => {
    let option: string | undefined;
    return args.flatMap((arg) => {
      if (!/^-./.test(arg)) return option ? [option, arg] : arg;
      option = lists.test(arg) ? arg : undefined;
      return option ? [] : arg;
    });
  };

/** Matches an entry's name against a pattern, whose wildcards match slashes too. */
export const matchesName = (pattern: string, name: string, ignoreCase = false): boolean =>
  pattern === name || compileGlob(pattern, { ignoreCase }).matches(name);
