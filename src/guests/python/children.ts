import type { OpenFile } from '../../kernel/open-file.ts';
import { concatBytes } from '../../text/bytes.ts';
import { StandardStream } from '../libc/descriptors.ts';
import { ERRNO } from '../libc/errno.ts';
import type { Program } from '../libc/program.ts';
import type { Child } from '../protocol.ts';

/** What patches/_children.py passes to C's `system`, as JSON. */
interface ChildOrder {
  readonly argv: string[];
  readonly cwd: string;
  readonly env: [name: string, value: string][];
  /** The descriptors that become its stdin, stdout and stderr. */
  readonly fds: [number, number, number];
  readonly timeoutMs: number | null;
}

const TIMED_OUT = 0x10000;
/** Added to an error's number, which `system` would drop if it were negative. */
const FAILED = 0x20000;

function readRest(file: OpenFile): Uint8Array {
  const blocks: Uint8Array[] = [];
  for (let block = file.read(2 ** 20); block?.length; block = file.read(2 ** 20)) blocks.push(block);
  return concatBytes(blocks).slice();
}

/** Runs a program of the sandbox to its end. Gives a status as `wait` does, or one of the marks above. */
export function runChild({ session, fds, waits }: Program, json: string): number | Promise<number> {
  if (!waits) return FAILED + ERRNO.ENOSYS;
  const order: ChildOrder = JSON.parse(json);
  const [stdin, stdout, stderr] = order.fds.map((fd) => fds.get(fd));
  const route = (file: OpenFile): Child['outputs'][number] =>
    file instanceof StandardStream && file.fd !== 0 ? file.fd : file === stdout ? 'first' : 'second';
  const child: Child = {
    argv: order.argv,
    cwd: order.cwd,
    umask: session.fs.umask,
    env: new Map(order.env),
    input: stdin instanceof StandardStream ? undefined : readRest(stdin),
    outputs: [route(stdout), route(stderr)],
    timeoutMs: order.timeoutMs ?? undefined,
  };
  if (!child.input) session.returnStdin();
  return session.whenAnswered('run', child, (result) => {
    if ('error' in result) return FAILED + ERRNO[result.error];
    if (result.first.length > 0 && !stdout.broken) stdout.write(result.first);
    if (result.second.length > 0 && !stderr.broken) stderr.write(result.second);
    return result.timedOut ? TIMED_OUT : result.status < 0 ? -result.status : result.status << 8;
  });
}
