import { asSystemError } from '../../../fs/errors.ts';
import { CommandError, defineCommand, Output, type Process, readText, type Task } from '../../../kernel/index.ts';
import { type FilePatch, parsePatch, reversePatch } from '../../../text/patch/index.ts';
import { quoteIfNeeded } from '../../../text/quote.ts';
import { PatchApplier } from './applier.ts';
import { options } from './options.ts';

const EMPTY_PATCH: FilePatch = { before: {}, after: {}, format: 'unified', hunks: [], preamble: [], line: 1 };

export const patch = defineCommand({
  name: 'patch',
  summary: 'Apply a diff to files. The status is 1 where a hunk fails, and 2 after an error.',
  usage: '[OPTION]... [FILE [PATCH]]',
  operands: [0, 2],
  failureStatus: 2,
  options,
  notes: "It reads the unified, context and normal formats, and git's.",
  deviations: ['It never asks: each question gets its default answer.'],
  missing: [
    '-D',
    '-e',
    '-g',
    '-T',
    '-V',
    '-Y',
    '-Z',
    '--follow-symlinks',
    '--merge',
    '--posix',
    '--quoting-style',
    '--read-only',
    '--verbose',
  ],
  *run(proc, flags, [file, source = flags.input ?? '-']) {
    let text: string;
    let step = `change to directory ${quoteIfNeeded(flags.directory ?? '.')}`;
    try {
      proc.fs.chdir(flags.directory ?? '.');
      step = `open patch file ${quoteIfNeeded(source)}`;
      text = yield* readText(proc, source);
    } catch (error) {
      throw new CommandError(`**** Can't ${step} : ${asSystemError(error).message}`);
    }
    proc.reserve(text.length * 8);
    const patches = yield* parsePatch(text, flags.binary);
    if (patches.length === 0 && text !== '') throw new CommandError('**** Only garbage was found in the patch input.');
    // An empty patch changes nothing, but -o must still get its copy of the file.
    if (text === '' && file !== undefined && flags.output !== undefined) patches.push(EMPTY_PATCH);
    const applier = new PatchApplier(proc, flags, flags.dryRun ? undefined : yield* openOutput(proc, flags.output));
    for (const one of patches) {
      yield* applier.apply(flags.reverse ? reversePatch(one) : one, file);
      if (one.fault) throw new CommandError(`**** ${one.fault.message}`);
      if (proc.due()) yield;
    }
    return applier.anyFailed ? 1 : 0;
  },
});

function* openOutput(proc: Process, name: string | undefined): Task<Output | undefined> {
  if (name !== '-') return name === undefined ? undefined : yield* proc.create(name);
  // The result takes standard output, so the reports move to standard error.
  const output = new Output(proc, proc.adopt(proc.fds.get(1)));
  proc.fds.set(1, proc.fds.get(2));
  return output;
}
