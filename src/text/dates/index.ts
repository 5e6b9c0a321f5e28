// The parser for `date -d` is in parse.ts, which only its few users load.
export { type CalendarFields, type LocalTime, toEpochMs, toLocalTime } from './calendar.ts';
export { strftime } from './strftime.ts';
