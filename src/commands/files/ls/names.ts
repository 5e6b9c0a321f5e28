import type { Inode } from '../../../fs/inode.ts';
import type { Process } from '../../../kernel/index.ts';
import { type Palette, readPalette, typeMark } from '../../shared/colors.ts';
import { QUOTING_STYLES } from '../../shared/quoting.ts';
import type { ListedFile } from './entries.ts';
import type { ListingSettings } from './options.ts';

const RESET = '\x1b[0m';

/** Quotes, colours and marks names. */
export class NameStyle {
  readonly #proc: Process;
  readonly #settings: ListingSettings;
  readonly #palette: Palette | undefined;
  #hasPainted = false;

  constructor(proc: Process, settings: ListingSettings) {
    const { env } = proc;
    const knowsColors =
      env.get('LS_COLORS') ||
      env.get('COLORTERM') ||
      (env.get('TERM') ?? 'dumb') !== 'dumb' ||
      proc.stdout.file.terminal;
    this.#proc = proc;
    this.#settings = settings;
    this.#palette = settings.colored && knowsColors ? readPalette(env) : undefined;
  }

  get isColored(): boolean {
    return this.#palette !== undefined;
  }

  quote(name: string): string {
    const { quoting, hidesControls } = this.#settings;
    const quoted = QUOTING_STYLES.get(quoting)?.(name) ?? name;
    return hidesControls ? quoted.replace(/[\p{Cc}\p{Cs}]/gu, '?') : quoted;
  }

  /** Where only some names have quotes, a space before the others keeps them in line. */
  indents(entries: ListedFile[]): (entry: ListedFile) => string {
    const { quoting, layout, lineWidth } = this.#settings;
    const isAligned = layout === 'long' || ((layout === 'down' || layout === 'across') && lineWidth !== Infinity);
    const isQuoted = ({ name }: ListedFile): boolean => QUOTING_STYLES.get(quoting)?.(name) !== name;
    const varies = isAligned && ['shell', 'shell-escape', 'c-maybe'].includes(quoting) && entries.some(isQuoted);
    return (entry) => (varies && !isQuoted(entry) ? ' ' : '');
  }

  paint({ name, path, inode }: ListedFile): string {
    const target = this.#palette && inode.type === 'symlink' ? this.#proc.fs.find(path) : undefined;
    return this.#wrap(name, this.#palette?.(name, inode, target));
  }

  /** What a symbolic link says, in the colour of what it points to. */
  paintTarget(text: string, target: Inode | undefined): string {
    const isMarked = target && this.#settings.marks !== 'slash';
    return this.#wrap(text, this.#palette?.(text, target)) + (isMarked ? this.mark(target) : '');
  }

  mark(inode: Inode): string {
    const { marks } = this.#settings;
    const mark = marks === 'none' ? '' : typeMark(inode);
    return (marks === 'slash' && mark !== '/') || (marks === 'file-type' && mark === '*') ? '' : mark;
  }

  #wrap(name: string, codes: string | undefined): string {
    if (!codes) return this.quote(name);
    const start = this.#hasPainted ? '' : RESET;
    this.#hasPainted = true;
    return `${start}\x1b[${codes}m${this.quote(name)}${RESET}`;
  }
}
