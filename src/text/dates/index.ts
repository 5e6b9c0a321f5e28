// The parser for `date -d` is in parse.ts, which only its few users load.
export { type CalendarFields, type Instant, instantAt, type LocalTime, toEpochMs, toLocalTime } from './calendar.ts';
export { formatInstant, strftime } from './strftime.ts';
