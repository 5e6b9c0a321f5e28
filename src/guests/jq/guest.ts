// jq streams its input wherever it can wait for the engine. Elsewhere it is run again once the input is there.
import { NO_BYTES } from '../../text/bytes.ts';
import type { Session, StartGuest } from '../worker/session.ts';
import { jspi } from '../worker/suspension.ts';
import { runJq, type Waiting } from './instance.ts';
import { type JqRequest, Wanted } from './system.ts';

type JqSession = Session<JqRequest>;

function asWanted(error: unknown): Wanted {
  if (error instanceof Wanted) return error;
  throw error;
}

function streaming(session: JqSession): Waiting {
  const suspension = session.canBlock ? undefined : jspi;
  return {
    read(max) {
      const bytes = session.readStdin(max);
      if (!bytes) throw new Wanted('stdin');
      return bytes;
    },
    write(fd, bytes) {
      if (session.congested) throw new Wanted('room');
      session.write(fd, bytes);
    },
    wrapCall(call) {
      function attempt(...args: never[]): number | Promise<number> {
        try {
          return call(...args);
        } catch (error) {
          const { what, path } = asWanted(error);
          if (what === 'stdin') return session.whenStdinFilled(() => attempt(...args));
          if (what === 'room') return session.whenAnswered('room', null, () => attempt(...args));
          return session.whenAnswered('read', path, (file) => {
            session.request.files.set(path, file);
            return attempt(...args);
          });
        }
      }
      return suspension ? new suspension.Suspending(attempt) : attempt;
    },
    wrapMain: (main) => suspension?.promising(main) ?? main,
    now: Date.now,
  };
}

/** With the clock held still, each run repeats the one before as far as that got, so its output can be skipped. */
async function runByRepeating(module: WebAssembly.Module, session: JqSession): Promise<number> {
  const startedAt = Date.now();
  let stdin: Uint8Array | null = null;
  let sentWrites = 0;
  for (;;) {
    let position = 0;
    let writes = 0;
    try {
      return await runJq(module, session, {
        read(max) {
          stdin ??= session.readStdin();
          if (!stdin) throw new Wanted('stdin');
          position += max;
          return stdin.subarray(position - max, position);
        },
        write(fd, bytes) {
          session.write(fd, ++writes > sentWrites ? bytes : NO_BYTES);
        },
        wrapCall: (call) => call,
        wrapMain: (main) => main,
        now: () => startedAt,
      });
    } catch (error) {
      sentWrites = writes;
      const { what, path } = asWanted(error);
      if (what === 'file') session.request.files.set(path, await session.ask('read', path));
      else await session.fillStdin(true);
    }
  }
}

export const start: StartGuest<JqRequest> = async ({ wasm }) => ({
  run: (session) =>
    session.canBlock || jspi ? runJq(wasm, session, streaming(session)) : runByRepeating(wasm, session),
});
