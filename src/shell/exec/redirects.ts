import { asSystemError, SystemError } from '../../fs/errors.ts';
import type { OpenOptions } from '../../fs/files.ts';
import { pathOfDirectory } from '../../fs/inode.ts';
import {
  FOR_APPENDING,
  FOR_READING,
  FOR_WRITING,
  type OpenFile,
  openFile,
  type Process,
  streamOf,
  type Task,
} from '../../kernel/index.ts';
import { refuseRedirect } from '../../kernel/policy.ts';
import { andThen, type Step } from '../../kernel/task.ts';
import { encode } from '../../text/codec.ts';
import { compileFields } from '../expand/fields.ts';
import { assignTo, locate } from '../expand/locate.ts';
import { compileText, inOrder, type Text } from '../expand/words.ts';
import { FatalError, ShellError } from '../state/errors.ts';
import { readPlace } from '../state/places.ts';
import type { CompiledCommand, ShellState } from '../state/shell.ts';
import { parseDocument, parseReference } from '../syntax/fragments.ts';
import { ParseError } from '../syntax/scanner.ts';
import type { HereDocument, Redirect } from '../syntax/tree.ts';
import { runInside } from './failures.ts';
import { ensure, recover } from './status.ts';

/** The descriptors that a command's redirections replaced. */
type Undo = { fd: number; file: OpenFile | undefined }[];
type Apply = (sh: ShellState, undo: Undo) => Step<void>;

const FIRST_NAMED_FD = 10;
const MODES: Record<string, OpenOptions> = {
  '<': FOR_READING,
  '<>': { read: true, write: true, create: true },
  '>>': FOR_APPENDING,
  '&>>': FOR_APPENDING,
};

function setDescriptor(sh: ShellState, undo: Undo, fd: number, file: OpenFile | undefined): void {
  const previous = sh.proc.fds.find(fd)?.retain();
  if (previous || fd < 1024) undo.push({ fd, file: previous });
  if (previous || file) sh.proc.fds.set(fd, file);
}

function open(sh: ShellState, operator: string, path: string): Step<OpenFile> {
  const { call, fs } = sh.proc;
  const options = MODES[operator] ?? FOR_WRITING;
  const refusal = options.write && call.policy.length > 0 && refuseRedirect(call.policy, path, pathOfDirectory(fs.cwd));
  if (refusal) {
    call.refusals.add(refusal);
    throw new ShellError(`${path}: refused: ${refusal}`);
  }
  if (sh.options.noclobber && options.truncate && operator !== '>|' && fs.find(path)?.type === 'file') {
    throw new ShellError(`${path}: cannot overwrite existing file`);
  }
  const [, host, port] = path.startsWith('/dev/tcp/') ? (/^\/dev\/tcp\/([^/]+)\/([^/]+)$/.exec(path) ?? []) : [];
  return host ? openSocket(sh.proc, path, host, port) : openFile(sh.proc, path, options);
}

function* openSocket(proc: Process, path: string, host: string, service: string): Task<OpenFile> {
  const { connectTo, parsePort } = yield* proc.await(import('../../kernel/net/socket.ts'));
  try {
    return connectTo(proc.kernel, { host, port: parsePort(service) });
  } catch (error) {
    throw new ShellError(`${path}: ${asSystemError(error).message}`);
  }
}

function openText({ proc }: ShellState, text: string): OpenFile {
  proc.reserve(text.length);
  const file = streamOf(encode(text));
  const { length } = text;
  file.onClose(() => proc.reserve(-length));
  return file;
}

function compileDocument({ body, quoted }: HereDocument): Text {
  let text: Text | undefined;
  return (sh) => {
    if (quoted) return body;
    text ??= compileText(parseDocument(body, sh, sh.line));
    return text(sh);
  };
}

function compileRedirect({ operator, fd: givenFd, variable, target, document }: Redirect): Apply {
  const fd = givenFd ?? (operator[0] === '<' ? 0 : 1);
  const attach = (sh: ShellState, undo: Undo, file: OpenFile): Step<void> => {
    if (!variable) return setDescriptor(sh, undo, fd, file);
    const free = sh.proc.fds.firstFree(FIRST_NAMED_FD);
    setDescriptor(sh, sh.options.varredir_close ? undo : [], free, file);
    return assignTo(sh, variable, String(free));
  };
  if (operator.startsWith('<<')) {
    const text = document ? compileDocument(document) : compileText(target.parts);
    return (sh, undo) => andThen(text(sh), (body) => attach(sh, undo, openText(sh, document ? body : `${body}\n`)));
  }

  const toPath = (sh: ShellState, undo: Undo, path: string): Step<void> =>
    andThen(open(sh, operator, path), (file) => {
      if (operator.includes('&')) setDescriptor(sh, undo, 2, file);
      return attach(sh, undo, file);
    });
  const close = (sh: ShellState, undo: Undo): Step<void> => {
    const reference = parseReference(variable ?? '');
    if (!reference) return setDescriptor(sh, undo, fd, undefined);
    return andThen(locate(sh, reference.name, reference.subscript), (place) => {
      const text = readPlace(sh, place) ?? '';
      if (!/^\d+$/.test(text)) throw new ShellError(`${variable}: ambiguous redirect`);
      setDescriptor(sh, undo, Number(text), undefined);
    });
  };
  const duplicate = (sh: ShellState, undo: Undo, word: string): Step<void> => {
    if (word === '-') return close(sh, undo);
    if (!/^\d+-?$/.test(word)) {
      if (operator === '<&' || fd !== 1 || variable) throw new ShellError(`${word}: ambiguous redirect`);
      return toPath(sh, undo, word);
    }
    const source = Number.parseInt(word, 10);
    if (source === fd && !variable) return;
    const step = attach(sh, undo, sh.proc.fds.get(source));
    if (word.endsWith('-')) sh.proc.fds.set(source, undefined);
    return step;
  };

  const fields = compileFields([target]);
  const use = operator.endsWith('&') ? duplicate : toPath;
  return (sh, undo) =>
    andThen(fields(sh), (words) => {
      if (words.length !== 1) throw new ShellError(`${target.raw}: ambiguous redirect`);
      return use(sh, undo, words[0]);
    });
}

/** Whether expanding it could assign a variable, as `$((i++))` and `${x:=1}` do. */
const mayAssign = ({ target, document }: Redirect): boolean =>
  /\$(\(\(|\[|\{[^}]*[=[:])/.test(document?.body ?? target.raw);

/** Runs a step on a copy of the variables, as bash expands a program's redirections in the child. */
function withoutAssigning(sh: ShellState, step: () => Step<number>): Step<number> {
  const { variables } = sh;
  sh.variables = variables.fork();
  return ensure(step, () => {
    sh.variables.release();
    sh.variables = variables;
  });
}

/** Runs `body` with the redirections in force; where one fails, reports that and runs `onFailure` instead. */
export type Redirected = (
  sh: ShellState,
  body: CompiledCommand,
  onFailure: CompiledCommand,
  inChild?: boolean,
) => Step<number>;

/**
 * Where `lasting` holds, the process ends after this command, so the replaced descriptors are closed and not kept for
 * restoring.
 */
export function compileRedirects(redirects: readonly Redirect[], lasting: (sh: ShellState) => boolean): Redirected {
  const applyAll = inOrder(redirects.map(compileRedirect));
  const assigns = redirects.some(mayAssign) && !redirects.some(({ variable }) => variable);
  return (sh, body, onFailure, inChild) => {
    const undo: Undo = [];
    const forget = (): void => {
      for (const { file } of undo.splice(0)) file?.release();
    };
    const restore = (): void => {
      if (!sh.keepsRedirects) for (let i = undo.length - 1; i >= 0; i--) sh.proc.fds.set(undo[i].fd, undo[i].file);
      sh.keepsRedirects = false;
      forget();
    };
    const expand = (): Step<number> => andThen(applyAll(sh, undo), () => 0);
    const apply = inChild && assigns ? (): Step<number> => withoutAssigning(sh, expand) : expand;
    const complain = (error: unknown): number => {
      if (error instanceof SystemError)
        sh.report(`${error.path === undefined ? '' : `${error.path}: `}${error.message}`);
      // bash expands a program's redirections in the child process, so even a fatal error there fails only the command.
      else if (
        error instanceof ParseError ||
        (error instanceof ShellError && (inChild || !(error instanceof FatalError)))
      )
        sh.report(error.message);
      else throw error;
      return 1;
    };
    const proceed = (failed: number): Step<number> => {
      if (failed) restore();
      else if (lasting(sh)) forget();
      return failed ? onFailure(sh) : body(sh);
    };
    return runInside(sh, () => andThen(recover(apply, complain), proceed), restore);
  };
}
