// The hooks by which the worker drives a program, on either JavaScript engine.
import './globals.ts';
import type { InsideHooks } from '../protocol.ts';
import { followTimeZone } from './dates.ts';
import { idleStatus, launch } from './launch.ts';
import { isAlive, runTicks, step } from './loop.ts';
import { sys } from './natives.ts';
import { process, timeZone } from './process.ts';
import { onRejection, onUncaught, reportRejection } from './uncaught.ts';

interface JavaScriptEngine {
  /** The time zone in which the engine's own `Date` works. */
  readonly timeZone: string;
  onTimeZone?(name: string): void;
}

let hasAnnouncedExit = false;

/** Emits `beforeExit`, whose listeners may start new work. Exits if the program is idle again after that. */
function onIdle(): void {
  if (hasAnnouncedExit) process.exit(process.exitCode ?? (idleStatus || undefined));
  hasAnnouncedExit = true;
  process.emit('beforeExit', Number(process.exitCode ?? 0));
}

export function createHooks(engine: JavaScriptEngine): InsideHooks {
  timeZone.onChange = (value) => {
    const name = sys('setZone', value);
    engine.onTimeZone?.(name);
    if (name !== engine.timeZone || (name === 'UTC' && !/^(UTC)?$/.test(value))) followTimeZone();
  };
  return {
    launch,
    runTicks,
    step() {
      if (runTicks() || reportRejection()) return undefined;
      if (hasAnnouncedExit && isAlive()) hasAnnouncedExit = false;
      const outcome = step();
      if (outcome !== 'idle') return outcome;
      onIdle();
      return undefined;
    },
    onRejection,
    onUncaught,
  };
}
