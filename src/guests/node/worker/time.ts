import { findZone } from '../../../text/dates/zones.ts';

/** QuickJS learns of the time zone from this one method of its host, and this worker runs nothing else. */
export function useZone(name: string | undefined): void {
  const zone = findZone(name);
  Date.prototype.getTimezoneOffset = function (this: Date): number {
    return Number.isNaN(this.getTime()) ? 0 : -zone(this.getTime()).offsetMs / 60_000;
  };
}
