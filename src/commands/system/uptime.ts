import { defineCommand } from '../../kernel/index.ts';
import { formatInstant, instantAt } from '../../text/dates/index.ts';
import { plural } from '../../text/sizes.ts';

export const uptime = defineCommand({
  name: 'uptime',
  summary: 'Tell how long the sandbox has been open.',
  usage: '[OPTION]',
  operands: [0, 0],
  options: {
    pretty: { short: 'p', help: 'show only the time, in words' },
    since: { short: 's', help: 'show when it was opened' },
  },
  deviations: ['Load is not measured: the averages are always 0.00.'],
  *run(proc, { pretty, since }) {
    const [now, { startedAt }] = [Date.now(), proc.kernel];
    const clock = (format: string, ms: number): string => formatInstant(format, instantAt(ms), proc.env.get('TZ'));
    const elapsed = Math.max(Math.floor((now - startedAt) / 60_000), 0);
    const [days, hours, minutes] = [Math.floor(elapsed / 1440), Math.floor(elapsed / 60) % 24, elapsed % 60];
    if (since) proc.stdout.print(`${clock('%F %T', startedAt)}\n`);
    else if (pretty) {
      const counts = { week: Math.floor(days / 7), day: days % 7, hour: hours, minute: minutes };
      const parts = Object.entries(counts).flatMap(([unit, count]) => (count > 0 ? plural(count, unit) : []));
      proc.stdout.print(`up ${parts.join(', ') || '0 minutes'}\n`);
    } else {
      const rest = hours > 0 ? `${String(hours).padStart(2)}:${String(minutes).padStart(2, '0')}` : `${minutes} min`;
      const span = days > 0 ? `${plural(days, 'day')}, ${rest}` : rest;
      proc.stdout.print(` ${clock('%T', now)} up ${span},  1 user,  load average: 0.00, 0.00, 0.00\n`);
    }
  },
});
