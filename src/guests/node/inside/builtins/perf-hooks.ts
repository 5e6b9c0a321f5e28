// `performance`, with marks and measures.
import { codedError, withMissing } from '../errors.ts';
import { defer } from '../loop.ts';
import { elapsedMs } from '../process.ts';

type Moment = string | number | undefined;
type Filter = (entry: PerformanceEntry) => boolean;

class PerformanceEntry {
  declare readonly name: string;
  declare readonly entryType: string;
  declare readonly startTime: number;
  declare readonly duration: number;

  toJSON(): object {
    return { ...this };
  }
}

const listOf = (all: () => PerformanceEntry[]) => ({
  getEntries: () => [...all()],
  getEntriesByType: (type: string) => all().filter(({ entryType }) => entryType === type),
  getEntriesByName: (wanted: string, type?: string) =>
    all().filter(({ name, entryType }) => name === wanted && entryType === (type ?? entryType)),
});

const observers = new Map<PerformanceObserver, Filter>();
let entries: PerformanceEntry[] = [];

export class PerformanceObserver {
  static readonly supportedEntryTypes = ['mark', 'measure'];
  readonly #callback: (list: object, observer: PerformanceObserver) => void;
  readonly #unseen: PerformanceEntry[] = [];

  constructor(callback: (list: object, observer: PerformanceObserver) => void) {
    this.#callback = callback;
  }

  static tell(entry: PerformanceEntry): void {
    for (const [observer, isWanted] of observers) {
      if (!isWanted(entry) || observer.#unseen.push(entry) > 1) continue;
      defer(() => {
        const taken = observer.takeRecords();
        if (taken.length > 0)
          observer.#callback(
            listOf(() => taken),
            observer,
          );
      });
    }
  }

  observe({ type, entryTypes = [type] }: { type?: string; entryTypes?: (string | undefined)[] }): void {
    observers.set(this, ({ entryType }) => entryTypes.includes(entryType));
  }

  disconnect(): void {
    observers.delete(this);
  }

  takeRecords(): PerformanceEntry[] {
    return this.#unseen.splice(0);
  }
}

function record(
  name: string,
  entryType: string,
  startTime: number,
  duration: number,
  detail: unknown = null,
): PerformanceEntry {
  const entry = Object.assign(new PerformanceEntry(), { name, entryType, startTime, duration, detail });
  entries.push(entry);
  PerformanceObserver.tell(entry);
  return entry;
}

function timeOf(moment: Moment): number | undefined {
  if (typeof moment !== 'string') return moment;
  const mark = entries.findLast(({ name, entryType }) => name === moment && entryType === 'mark');
  if (!mark)
    throw codedError('ERR_INVALID_PERFORMANCE_MARK', `The "${moment}" performance mark has not been set`, SyntaxError);
  return mark.startTime;
}

const clearing = (type: string) => (wanted?: string) => {
  entries = entries.filter(({ name, entryType }) => entryType !== type || name !== (wanted ?? name));
};

export const performance = withMissing(
  'performance',
  {
    now: elapsedMs,
    timeOrigin: Date.now() - elapsedMs(),
    ...listOf(() => entries),
    mark: (name: string, options?: { startTime?: number; detail?: unknown }) =>
      record(name, 'mark', options?.startTime ?? elapsedMs(), 0, options?.detail),
    measure(
      name: string,
      first?: string | { start?: Moment; end?: Moment; duration?: number; detail?: unknown },
      last?: string,
    ) {
      const { start, end, duration, detail } = typeof first === 'object' ? first : { start: first, end: last };
      const [from, to] = [timeOf(start), timeOf(end)];
      const startTime = from ?? (to !== undefined && duration !== undefined ? to - duration : 0);
      return record(name, 'measure', startTime, duration ?? (to ?? elapsedMs()) - startTime, detail);
    },
    clearMarks: clearing('mark'),
    clearMeasures: clearing('measure'),
  },
  'timerify eventLoopUtilization',
);

export const perfHooks = withMissing(
  'perf_hooks',
  { performance, PerformanceEntry, PerformanceObserver, constants: {} },
  'createHistogram monitorEventLoopDelay Performance PerformanceMark PerformanceMeasure',
);
