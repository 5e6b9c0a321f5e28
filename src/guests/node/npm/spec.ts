// What a dependency asks for: a range, a tag, another package under an alias, a folder or a tarball.
import validRange from 'semver/ranges/valid.js';
import { CommandError } from '../../../kernel/index.ts';

export type PackageSpec =
  /** `wanted` is a range or a tag. */
  | { readonly kind: 'registry'; readonly name: string; readonly wanted: string; readonly isTag: boolean }
  | { readonly kind: 'folder' | 'file'; readonly path: string }
  | { readonly kind: 'url' | 'unsupported'; readonly url: string };

const NAME = /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/;
const TARBALL = /\.(tgz|tar\.gz|tar)$/;

/** A name becomes a folder's, so one from a registry or a lock file must not lead elsewhere. */
export function checkName(name: unknown): string {
  if (typeof name === 'string' && NAME.test(name)) return name;
  throw new CommandError(`invalid package name: ${JSON.stringify(name)}`);
}

/** Splits `name@spec`. An argument that is only a path or a URL has no name. */
export function splitArgument(argument: string): [name: string | undefined, spec: string] {
  const [, name, spec = ''] = /^((?:@[^@/]+\/)?[^@/:]+)(?:@(.*))?$/s.exec(argument) ?? [];
  return name && NAME.test(name) && !(spec === '' && TARBALL.test(name)) ? [name, spec] : [undefined, argument];
}

export function parseSpec(name: string, text: string): PackageSpec {
  if (text.startsWith('npm:')) {
    const [target, wanted] = splitArgument(text.slice('npm:'.length));
    return parseSpec(checkName(target), wanted);
  }
  if (/^https?:/.test(text)) return { kind: /\.git(#|$)/.test(text) ? 'unsupported' : 'url', url: text };
  if (/^(file:|\.{1,2}(\/|$)|\/)/.test(text) || TARBALL.test(text))
    return { kind: TARBALL.test(text) ? 'file' : 'folder', path: text.replace(/^file:(\/\/)?/, '') };
  if (/[:/]/.test(text)) return { kind: 'unsupported', url: text };
  return { kind: 'registry', name, wanted: text.trim() || '*', isTag: validRange(text, true) === null };
}
