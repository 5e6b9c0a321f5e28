import { type Demo, done, rowsOf, run, seededPicker, table } from './demo.ts';

const PATHS = ['/', '/', '/api/cart', '/api/search', '/api/search', '/api/checkout', '/static/app.js'];

function accessLog(): string {
  const pick = seededPicker();
  return Array.from({ length: 5760 }, (_, i) => {
    const time = new Date(i * 15_000).toISOString().slice(11, 19);
    const path = pick(PATHS);
    const isDown = path === '/api/checkout' && time >= '14:10' && time < '14:55';
    const status = isDown ? 502 : pick([...Array(180).fill(200), ...Array(15).fill(304), 404, 404, 404, 404, 500]);
    return `${time} 192.0.2.${pick([7, 23, 58, 104, 199])} ${path} ${status} ${isDown ? 30_000 : pick([12, 31, 48, 95, 140])}ms\n`;
  }).join('');
}

export const logs: Demo = {
  files: () => ({ 'access.log': accessLog() }),
  plan: ['Look at the format', 'Find the errors', 'Narrow down the time'],
  *steps(folder) {
    const [[requests]] = rowsOf(yield* run(`cd ${folder} && wc -l < access.log && head -3 access.log`));
    yield* done(1);
    const errors = rowsOf(
      yield* run(
        "awk '$4 >= 500 { print $3, $4 }' access.log | sort | uniq -c | sort -rn | head -3",
        'The status is the fourth field.',
      ),
    );
    yield* done(2);
    const [count, path, status] = errors[0];
    const [[from], [to]] = rowsOf(yield* run(`grep ' ${path} ${status} ' access.log | sed -n '1p;$p'`));
    yield* done(3);
    return `**\`${path}\` was down from ${from} to ${to}.** It answered ${status} to ${count} of the day's ${requests} requests. The other errors are few:\n\n${table(['Count', 'Path', 'Status'], errors)}`;
  },
};
