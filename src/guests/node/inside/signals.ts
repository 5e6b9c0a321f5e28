import type EventEmitter from 'events/events.js';
import { SIGNAL_NAMES } from '../../../kernel/signals.ts';
import { type CodedError, codedError, streamError } from './errors.ts';
import { defer, sources } from './loop.ts';
import { sys } from './natives.ts';
import { startOperation } from './operations.ts';

export const SIGNALS = Object.fromEntries(
  [...SIGNAL_NAMES].filter(([number]) => number < 32).map(([number, name]) => [`SIG${name}`, number]),
);

export const signalName = (signal: number): string => `SIG${SIGNAL_NAMES.get(signal)}`;

export function signalNumber(signal: string | number = 'SIGTERM'): number {
  if (typeof signal === 'number') return signal;
  if (!Object.hasOwn(SIGNALS, signal)) throw codedError('ERR_UNKNOWN_SIGNAL', `Unknown signal: ${signal}`, TypeError);
  return SIGNALS[signal];
}

export function kill(pid: number, signal?: string | number): true {
  const number = signalNumber(signal);
  try {
    sys('kill', Number(pid), number);
  } catch (error) {
    throw streamError('kill', error as CodedError);
  }
  return true;
}

/** Catches each signal for as long as `process` has a listener for it. A listener does not keep the program alive. */
export function emitSignalsOn(process: EventEmitter): void {
  let isListening = false;
  const isSignal = (name: string | symbol): name is string => Object.hasOwn(SIGNALS, name);
  process.on('newListener', (name) => {
    if (!isSignal(name)) return;
    sys('catchSignal', SIGNALS[name], true);
    if (!isListening)
      startOperation(
        'listen',
        [],
        () => {},
        () => false,
      );
    isListening = true;
  });
  process.on('removeListener', (name) => {
    if (isSignal(name) && name !== 'SIGPIPE' && process.listenerCount(name) === 0)
      sys('catchSignal', SIGNALS[name], false);
  });
  sources.add({
    isAwaited: () => false,
    poll() {
      for (const signal of isListening ? sys('takeSignals') : [])
        defer(() => process.emit(signalName(signal), signalName(signal), signal));
    },
  });
}
