import { asSystemError } from '../../fs/errors.ts';
import { SIGINT } from '../../kernel/signals.ts';
import { concatBytes, NEWLINE } from '../../text/bytes.ts';
import { decode } from '../../text/codec.ts';
import { statusOf } from '../libc/program.ts';
import type { GuestProcess } from '../system/process.ts';
import type { StartGuest } from '../worker/guest.ts';
import { createInstance, SqliteLibrary } from './library.ts';
import { MODES, setMode } from './modes.ts';
import { INTERRUPTED, type InputLine, type ReadInputLine, runCommand, runScript } from './script.ts';
import { SqliteShell } from './shell.ts';

export interface SqliteRequest {
  readonly path: string;
  readonly commands: readonly string[];
  /** The command-line options, in the order given. */
  readonly options: readonly (readonly [name: string, value: string])[];
  readonly readonly: boolean;
  readonly batch: boolean;
}

const BLOCK = 1024 * 1024;

/** Reads a block of stdin. Gives `undefined` if Ctrl-C has ended the wait. */
async function readInput({ proc, isIdle }: SqliteShell): Promise<Uint8Array | undefined> {
  const { kernel, fds } = proc;
  try {
    const block = await kernel.later(fds.read(0, BLOCK));
    if (isIdle) await proc.refreshView();
    return block;
  } catch (error) {
    if (asSystemError(error).code !== 'EINTR') throw error;
    return undefined;
  } finally {
    kernel.takeSignals();
  }
}

function stdinLines(shell: SqliteShell, prompts: boolean): ReadInputLine {
  if (prompts) shell.proc.kernel.post('setSignal', SIGINT, 'catch');
  let lines: string[] = [];
  let partial: Uint8Array[] = [];
  async function readLines(continues: boolean): Promise<InputLine> {
    if (prompts) await shell.write(1, continues ? '   ...> ' : 'sqlite> ');
    while (lines.length === 0) {
      const block = await readInput(shell);
      if (!block) {
        partial = [];
        await shell.write(1, '\n');
        return INTERRUPTED;
      }
      const end = block.lastIndexOf(NEWLINE) + 1;
      if (end === 0 && block.length > 0) partial.push(block);
      else {
        const text = decode(concatBytes([...partial, block.subarray(0, end)]));
        if (text === '') return undefined;
        partial = [block.subarray(end)];
        lines = text
          .replace(/^\uFEFF|\n$/g, '')
          .split('\n')
          .reverse();
      }
    }
    return lines.pop();
  }
  return (continues) => lines.pop() ?? readLines(continues);
}

async function applyOption(shell: SqliteShell, name: string, value: string): Promise<number> {
  const { style, switches } = shell;
  const mode = MODES.find((candidate) => candidate === name);
  if (mode) setMode(style, mode);
  if (name === 'csv') style.rowSeparator = '\n';
  else if (name === 'bail' || name === 'echo') switches[name] = true;
  else if (name === 'header' || name === 'noheader') style.headers = name === 'header';
  else if (name === 'separator') style.columnSeparator = value;
  else if (name === 'newline') style.rowSeparator = value;
  else if (name === 'nullvalue') style.nullText = value;
  else if (name === 'init') return runCommand(shell, `.read ${JSON.stringify(value)}`);
  else if (name === 'cmd') return runCommand(shell, value);
  return 0;
}

async function main(shell: SqliteShell, proc: GuestProcess<SqliteRequest>): Promise<number> {
  const { request, env, kernel, paths } = proc;
  await shell.use(request.path, request.readonly);
  const startupFile = `${env.get('HOME')}/.sqliterc`;
  const readsStartupFile =
    (await kernel.later(paths.find(startupFile))) && !request.options.some(([name]) => name === 'init');
  let status = readsStartupFile ? await applyOption(shell, 'init', startupFile) : 0;
  for (const [name, value] of request.options) {
    status = (await applyOption(shell, name, value)) || status;
    if (status !== 0 && shell.switches.bail) return status;
  }
  if (request.commands.length === 0)
    return (await runScript(shell, stdinLines(shell, proc.isTerminal(0) && !request.batch))) || status;
  for (const command of request.commands) {
    const failure = await runCommand(shell, command);
    if (failure !== 0) return failure;
  }
  return status;
}

export const start: StartGuest<SqliteRequest> = async ({ wasm }) => {
  const instance = createInstance(wasm);
  return {
    async run(proc) {
      const shell = new SqliteShell(proc, await SqliteLibrary.load(instance, proc));
      const status = await statusOf(() => main(shell, proc));
      await shell.close();
      return status;
    },
    prepare: () => instance.reset(),
  };
};
