import { createPipe, type OpenFile, type Process } from '../../../kernel/index.ts';

/** Starts a program that reads `stdin`, or the process's own, and gives the pipe on which its output comes. */
export function readThrough(proc: Process, argv: string[], stdin?: OpenFile): { child: Process; file: OpenFile } {
  const { reader, writer } = createPipe();
  return { file: proc.adopt(reader), child: proc.spawn(argv, { stdin, stdout: writer }) };
}

/** Starts a program that writes to `stdout`, and gives the pipe that feeds it. */
export function writeThrough(proc: Process, argv: string[], stdout: OpenFile): { child: Process; file: OpenFile } {
  const { reader, writer } = createPipe();
  return { file: proc.adopt(writer), child: proc.spawn(argv, { stdin: reader, stdout }) };
}
