import { asSystemError } from '../../../fs/errors.ts';
import { formatMode } from '../../../fs/modes.ts';
import { CommandError, type Process } from '../../../kernel/index.ts';
import { strftime } from '../../../text/dates/index.ts';
import type { TarMember } from '../../shared/archives/tar-format.ts';
import { escapeName } from '../../shared/quoting.ts';
import type { TarFlags } from './options.ts';
import type { MemberSelection } from './selection.ts';
import type { NameTransform } from './transform.ts';

/** An error after which tar cannot go on. */
export const fatal = (message: string): CommandError =>
  new CommandError(`${message}\ntar: Error is not recoverable: exiting now`);

export const cannotOpen = (path: string, error: unknown): CommandError =>
  fatal(`${path}: Cannot open: ${asSystemError(error).message}`);

/** Makes system calls, and gives up where one fails. */
export function orGiveUp<Result>(path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw cannotOpen(path, error);
  }
}

/** One run of tar: what it was asked for, and what it has said so far. */
export class TarJob {
  readonly proc: Process;
  readonly flags: TarFlags;
  readonly selection: MemberSelection;
  readonly transform: NameTransform;
  /** `-` for standard input or output. */
  readonly archive: string;
  /** Some file is not as the archive has it, which gives status 1. */
  differs = false;
  readonly #warnings = new Set<string>();
  /** The room for owner and size in a listing, which only grows. */
  #ownerWidth = 19;

  constructor(proc: Process, flags: TarFlags, selection: MemberSelection, transform: NameTransform) {
    this.proc = proc;
    this.flags = flags;
    this.selection = selection;
    this.transform = transform;
    this.archive = flags.file ?? proc.env.get('TAPE') ?? '-';
  }

  noteDifference(warning: string): void {
    this.proc.warn(warning);
    this.differs = true;
  }

  /** A name without its leading slashes and all up to its last `..`, unless -P keeps them. */
  relativeName(name: string, what = 'member names'): string {
    const prefix = this.flags.absoluteNames ? '' : (/^(?:(?:.*\/)?\.\.(?:\/+|$)|\/+)/s.exec(name)?.[0] ?? '');
    if (prefix === '') return name;
    const warning = `Removing leading \`${prefix}' from ${what}`;
    if (!this.#warnings.has(warning)) this.proc.warn(warning);
    this.#warnings.add(warning);
    return name.slice(prefix.length) || '.';
  }

  /** Names or describes a member, as far as -t and -v ask. */
  announce(member: TarMember, name: string): void {
    const { verbose, list, create, toStdout, utc, fullTime } = this.flags;
    // Listing counts as one -v, and with --utc as two.
    const listing = utc ? 2 : 1;
    const level = verbose + (list ? listing : 0);
    if (level === 0) return;
    const line = `${level > 1 ? this.#describe(member, name, fullTime ? '%F %T' : '%F %R') : escapeName(name)}\n`;
    if (create ? this.archive === '-' : toStdout) this.proc.printError(line);
    else this.proc.stdout.print(line);
  }

  #describe(
    { type, mode, uid, gid, user, group, size, mtimeMs, linkName }: TarMember,
    name: string,
    timeFormat: string,
  ): string {
    const { numericOwner, utc } = this.flags;
    const owner = `${(!numericOwner && user) || uid}/${(!numericOwner && group) || gid}`;
    this.#ownerWidth = Math.max(this.#ownerWidth, `${owner} ${size}`.length);
    const time = strftime(timeFormat, mtimeMs, utc ? 'UTC' : this.proc.env.get('TZ'));
    const kind = '-hlcbdp'[Number(type)] ?? '?';
    const link = kind === 'l' || kind === 'h' ? ` ${kind === 'l' ? '->' : 'link to'} ${escapeName(linkName)}` : '';
    return `${kind}${formatMode({ type: 'file', mode }).slice(1)} ${owner}${String(size).padStart(this.#ownerWidth - owner.length)} ${time} ${escapeName(name)}${link}`;
  }
}
