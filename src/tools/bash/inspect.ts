// Checks a script against the guard's rules before any of it runs. The kernel checks the same rules again after
// expansion.
import { HOME } from '../../fs/locations.ts';
import { resolvePath } from '../../fs/paths.ts';
import { refuseCommand, refuseRedirect } from '../../kernel/policy.ts';
import { ShellParser } from '../../shell/syntax/parser.ts';
import { ParseError } from '../../shell/syntax/scanner.ts';
import type { CommandNode, Word, WordPart } from '../../shell/syntax/tree.ts';
import type { GuardRule } from './rules.ts';

/** Stands for text that is not known yet, so that no rule matches it. */
const UNKNOWN = '\u{fffd}';
const UNKNOWN_DIRECTORY = `/${UNKNOWN}`.repeat(16);
const WRAPPERS = /^(command|builtin|exec|env|nohup|time)$/;

export interface Findings {
  readonly rules: Set<GuardRule>;
  /** The script has a here-document or a redirection to a file. */
  writesFiles: boolean;
}

function textOf(parts: readonly WordPart[]): string {
  const texts = parts.map((part) => {
    if (part.type === 'text') return part.quoted ? part.text.replace(/[*~]/g, UNKNOWN) : part.text;
    if (part.type === 'double') return textOf(part.parts).replace(/[*~]/g, UNKNOWN);
    return part.type === 'parameter' && part.name === 'HOME' && !part.operation ? HOME : UNKNOWN;
  });
  return texts.join('');
}

const wordText = ({ parts }: Word): string => textOf(parts).replace(/^~(?=\/|$)/, HOME);

class Inspector {
  readonly findings: Findings = { rules: new Set(), writesFiles: false };
  readonly #rules: readonly GuardRule[];
  #cwd: string;

  constructor(rules: readonly GuardRule[], cwd: string) {
    this.#rules = rules;
    this.#cwd = cwd;
  }

  command(command: CommandNode, piped = false): void {
    const cwd = this.#cwd;
    for (const { operator, target, document } of command.redirects) {
      const writes = operator.includes('>') && !(operator === '>&' && /^[\d-]/.test(target.raw));
      this.findings.writesFiles ||= writes || document !== undefined;
      if (writes) this.#note((rule) => refuseRedirect([rule], wordText(target), cwd));
    }
    if (command.type === 'pipeline') {
      for (const [index, stage] of command.commands.entries()) this.command(stage, index > 0);
    } else this.#below(command);
    if (command.type === 'simple') this.#simple(command.words.map(wordText), piped);
    else if (['subshell', 'pipeline', 'background', 'function'].includes(command.type)) this.#cwd = cwd;
    else if (this.#cwd !== cwd && !['list', 'chain', 'group'].includes(command.type)) this.#cwd = UNKNOWN_DIRECTORY;
  }

  #simple(words: string[], piped: boolean): void {
    const firstProgram = words.findIndex((word) => !WRAPPERS.test(word));
    const argv = words.slice(Math.max(0, firstProgram));
    if (argv.length === 0) return;
    this.#note((rule) => refuseCommand([rule], argv, this.#cwd, piped));
    const [name, target = name === 'cd' ? HOME : '-'] = argv;
    if (/^(cd|pushd|popd)$/.test(name))
      this.#cwd = /^[-+]/.test(target) ? UNKNOWN_DIRECTORY : resolvePath(this.#cwd, target);
  }

  /** Visits the commands anywhere inside a node: bodies, branches and substitutions. */
  #below(node: object): void {
    const cwd = this.#cwd;
    for (const child of Object.values(node)) {
      if (typeof child !== 'object' || child === null) continue;
      if ('redirects' in child) this.command(child);
      else this.#below(child);
    }
    if ('parts' in node) this.#cwd = cwd;
  }

  #note(refuses: (rule: GuardRule) => string | undefined): void {
    for (const rule of this.#rules) if (refuses(rule) !== undefined) this.findings.rules.add(rule);
  }
}

export function inspect(command: string | readonly string[], rules: readonly GuardRule[], cwd: string): Findings {
  if (typeof command !== 'string')
    return { rules: new Set(rules.filter((rule) => refuseCommand([rule], command, cwd, false))), writesFiles: false };
  const inspector = new Inspector(rules, cwd);
  const parser = new ShellParser(command, { extglob: true, maxDepth: 100, alias: () => undefined });
  try {
    for (let next = parser.next(); next; next = parser.next()) inspector.command(next);
  } catch (error) {
    // The shell will report a syntax error in its own words.
    if (!(error instanceof ParseError)) throw error;
  }
  return inspector.findings;
}
