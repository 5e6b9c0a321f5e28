// Carries out the patches of one run on the files.
import { WRITE } from '../../../fs/inode.ts';
import { dirName, isWithin } from '../../../fs/paths.ts';
import { checkStringLength, loadContents, type Output, type Process, type Task } from '../../../kernel/index.ts';
import { NO_BYTES } from '../../../text/bytes.ts';
import { ByteLines, formatContextHunk, formatUnifiedHunk, type Hunk } from '../../../text/diff/index.ts';
import { type FilePatch, type PatchedFile, reversePatch } from '../../../text/patch/index.ts';
import { quoteIfNeeded } from '../../../text/quote.ts';
import { plural } from '../../../text/sizes.ts';
import type { PatchFlags } from './options.ts';
import { decideOnReversal, placeHunks } from './placement.ts';
import { findTarget, type PatchTarget, startsEmpty, stripName } from './targets.ts';

const SYMLINK_MODE = 0o120000;
const RULE = '--------------------------\n';

export class PatchApplier {
  anyFailed = false;
  readonly #proc: Process;
  readonly #flags: PatchFlags;
  readonly #output: Output | undefined;
  /** The copies and reject files made so far, which a later patch must not replace. */
  readonly #made = new Set<string>();

  constructor(proc: Process, flags: PatchFlags, output: Output | undefined) {
    this.#proc = proc;
    this.#flags = flags;
    this.#output = output;
  }

  *apply(patch: FilePatch, operand: string | undefined): Task {
    if (patch.indent) this.#tell(`(Patch is indented ${plural(patch.indent, 'space')}.)`);
    if (patch.strippedReturns) this.#tell('(Stripping trailing CRs from patch; use --binary to disable.)');
    const target =
      operand === undefined ? findTarget(this.#proc, patch, this.#flags.strip) : { source: operand, path: operand };
    if (!target) return this.#giveUp(patch);
    const refusal = this.#refusal(patch, target, operand === undefined);
    if (refusal) {
      this.#proc.stdout.print(`${refusal}\n`);
      return this.#reject(patch, patch.hunks, 'ignored', undefined);
    }
    const inode = this.#proc.fs.find(target.source);
    checkStringLength(this.#proc.limits, inode?.size ?? 0);
    if (inode?.type === 'file') yield* loadContents(this.#proc, target.source);
    const contradiction = this.#contradiction(patch, target.source);
    const decision = contradiction ? decideOnReversal(this.#proc, this.#flags, contradiction) : 'applied';
    if (decision === 'skipped') return this.#reject(patch, patch.hunks, 'ignored', undefined);
    this.#announce(patch, target);
    const original = inode ? this.#proc.fs.readFile(target.source) : NO_BYTES;
    const memory = original.length * 8;
    this.#proc.reserve(memory);
    yield* this.#change(
      decision === 'reversed' ? reversePatch(patch) : patch,
      target,
      original,
      !contradiction && !this.#flags.force,
    );
    this.#proc.reserve(-memory);
  }

  #tell(line: string): void {
    if (!this.#flags.quiet) this.#proc.stdout.print(`${line}\n`);
  }

  #announce({ move }: FilePatch, { source, path }: PatchTarget): void {
    const shown = this.#flags.output ?? path;
    const origin =
      shown === source
        ? ''
        : ` (${{ copy: 'copied', rename: 'renamed', none: 'read' }[move ?? 'none']} from ${source})`;
    this.#tell(`${this.#flags.dryRun ? 'checking' : 'patching'} file ${quoteIfNeeded(shown)}${origin}`);
  }

  #giveUp(patch: FilePatch): void {
    const { strip, batch, force, quiet } = this.#flags;
    this.#tell(`can't find file to patch at input line ${patch.line}`);
    if (patch.format !== 'normal')
      this.#tell(
        `Perhaps you ${strip === undefined ? 'should have used the' : 'used the wrong'} -p or --strip option?`,
      );
    const preamble = patch.preamble.map((line) => `|${line}`).join('');
    if (preamble) this.#proc.stdout.print(`The text leading up to this was:\n${RULE}${preamble}${RULE}`);
    if (batch || force) this.#proc.stdout.print('No file to patch.  Skipping patch.\n');
    else this.#proc.stdout.print(`File to patch: \nSkip this patch? [y] \n${quiet ? '' : 'Skipping patch.\n'}`);
    this.#reject(patch, patch.hunks, 'ignored', undefined);
  }

  #refusal(patch: FilePatch, { source, path }: PatchTarget, namedByPatch: boolean): string | undefined {
    const { fs } = this.#proc;
    const name = quoteIfNeeded(source);
    if (patch.isBinary) return `File ${name}: git binary diffs are not supported.`;
    if (patch.after.mode === SYMLINK_MODE) return `File ${name}: patches that make symbolic links are not supported.`;
    if ((fs.find(source, false)?.type ?? 'file') !== 'file')
      return `File ${name} is not a regular file -- refusing to patch`;
    let parent = dirName(path);
    while (parent !== '.' && parent !== '/' && !fs.find(parent)) parent = dirName(parent);
    // A symbolic link to a directory must not lead a patch out of the tree that it is applied to.
    if (namedByPatch && !isWithin(fs.getcwd(), fs.realpath(parent)))
      return `Invalid file name ${quoteIfNeeded(path)} -- skipping patch`;
    return undefined;
  }

  /** What is wrong where the patch makes a file that exists, or removes one that does not. */
  #contradiction(patch: FilePatch, path: string): string | undefined {
    const { before, after } = patch;
    const inode = this.#proc.fs.find(path);
    const lead = `The next patch${this.#flags.reverse ? ', when reversed,' : ''} would`;
    if (before.absent && inode?.size) return `${lead} create the file ${quoteIfNeeded(path)},\nwhich already exists!`;
    if (inode?.size === 0 && patch.hunks.length > 0 && startsEmpty(reversePatch(patch)))
      return `${lead} empty out the file ${quoteIfNeeded(path)},\nwhich is already empty!`;
    return after.absent && !inode
      ? `${lead} delete the file ${quoteIfNeeded(path)},\nwhich does not exist!`
      : undefined;
  }

  *#change(given: FilePatch, target: PatchTarget, original: Uint8Array, mayReverse: boolean): Task {
    const flags = this.#flags;
    const clashes = given.before.absent && original.length > 0 && startsEmpty(given);
    if (clashes) this.#tell('Hunk #1 FAILED at 1.');
    const { content, rejects, mismatched, outcome } = clashes
      ? { content: original, rejects: given.hunks, mismatched: true, outcome: 'applied' }
      : yield* placeHunks(this.#proc, flags, yield* ByteLines.of(original), given.hunks, mayReverse);
    const patch = outcome === 'reversed' ? reversePatch(given) : given;
    if (patch.fault) return;
    if (outcome !== 'skipped') {
      if (patch.after.absent && content.length > 0) {
        this.#tell(`Not deleting file ${quoteIfNeeded(target.path)} as content differs from patch`);
        this.anyFailed = true;
      }
      if (this.#output) yield* this.#output.write(content);
      else if (!flags.dryRun)
        this.#save(patch, target, content, flags.backup || (mismatched && !flags.noBackupIfMismatch));
    }
    if (rejects.length > 0)
      this.#reject(patch, rejects, outcome === 'skipped' ? 'ignored' : 'FAILED', flags.output ?? target.path);
  }

  #save({ after, move }: FilePatch, { source, path }: PatchTarget, content: Uint8Array, keepsCopy: boolean): void {
    const { fs } = this.#proc;
    const { prefix = '', suffix = prefix ? '' : '.orig', removeEmptyFiles } = this.#flags;
    const inode = fs.find(source);
    const copy = prefix + path + suffix;
    if (keepsCopy && !this.#made.has(copy)) this.#write(copy, inode ? fs.readFile(source) : '', inode?.mode);
    if (keepsCopy) this.#made.add(copy);
    if (content.length === 0 && (after.absent || removeEmptyFiles)) this.#remove(path);
    else this.#write(path, content, after.mode ?? inode?.mode);
    if (move === 'rename') this.#remove(source);
  }

  #write(path: string, data: string | Uint8Array, mode?: number): void {
    const { fs } = this.#proc;
    fs.mkdirAll(dirName(path));
    const existing = fs.find(path, false);
    if (existing?.type === 'symlink') fs.unlink(path);
    else if (existing && !fs.allows(path, WRITE)) fs.chmod(path, existing.mode | 0o200);
    fs.writeFile(path, data);
    if (mode !== undefined) fs.chmod(path, mode);
  }

  /** Removes a file, and the directories that this leaves empty. */
  #remove(path: string): void {
    const { fs } = this.#proc;
    if (fs.find(path)) fs.unlink(path);
    for (let parent = dirName(path); parent !== '.'; parent = dirName(parent)) {
      if (fs.find(parent, false)?.type !== 'directory' || fs.readdir(parent).length > 0) return;
      fs.rmdir(parent);
    }
  }

  #reject(patch: FilePatch, hunks: readonly Hunk[], verb: string, path: string | undefined): void {
    const { dryRun, rejectFile = `${path}.rej`, rejectFormat = patch.format, strip } = this.#flags;
    this.anyFailed = true;
    if (hunks.length === 0) return;
    const saves = path !== undefined && !dryRun && rejectFile !== '-';
    const count = `${hunks.length} out of ${plural(patch.hunks.length, 'hunk')}`;
    this.#proc.stdout.print(
      `${count} ${verb}${saves ? ` -- saving rejects to file ${quoteIfNeeded(rejectFile)}` : ''}\n`,
    );
    if (!saves) return;
    const label = ({ name, stamp = '' }: PatchedFile): string => (stripName(name, strip) ?? '/dev/null') + stamp;
    const [oldMark, newMark, format] =
      rejectFormat === 'unified' ? ['---', '+++', formatUnifiedHunk] : ['***', '---', formatContextHunk];
    const text = `${oldMark} ${label(patch.before)}\n${newMark} ${label(patch.after)}\n${hunks.map((hunk) => format(hunk, { bothSides: true })).join('')}`;
    if (this.#made.has(rejectFile)) this.#proc.fs.appendFile(rejectFile, text);
    else this.#write(rejectFile, text);
    this.#made.add(rejectFile);
  }
}
