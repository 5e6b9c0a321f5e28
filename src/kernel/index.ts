// What commands are written with.
export { type DefinedCommand, defineCommand, type Outcome } from './command/define.ts';
export { attempt, forEachInput, insist, readText, VERBOSE_WORDING, type Wording } from './command/operands.ts';
export { type GivenOption, matchChoice, OptionParser, type OptionTable, type OptionValues } from './command/options.ts';
export { FILES0_FROM, listedOperands, wholeNumber, ZERO_TERMINATED } from './command/values.ts';
export { loadContents, loadFile, withContents } from './contents.ts';
export { CommandError, UsageError, WriteError } from './errors.ts';
export { BLOCK_SIZE, Input } from './input.ts';
export { checkStringLength, LimitError } from './limits.ts';
export { FOR_APPENDING, FOR_READING, FOR_WRITING, openFile } from './open.ts';
export { type OpenFile, RegularFile } from './open-file.ts';
export { Output } from './output.ts';
export { createPipe, streamOf } from './pipe.ts';
export type { Environment, Process, SpawnOptions } from './process.ts';
export type { Family } from './programs.ts';
export { call, PARK, type Step, settle, type Task } from './task.ts';
