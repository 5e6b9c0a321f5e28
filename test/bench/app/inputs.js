/** The scales at which the benchmark runs each workload. */
export const SIZES = { small: 0.05, large: 1 };

/** Seeded files, relative to /workspace. At scale 1: 100,000 lines of each text, 20,000 records and 3,000 source files. */
export function inputFiles(scale) {
  let state = 1;
  const below = (n) => {
    state = (state * 48271) % 2147483647;
    return state % n;
  };
  const pick = (items) => items[below(items.length)];
  const times = (n, make) => Array.from({ length: Math.round(n) }, (_, i) => make(i));

  const logLine = (i) =>
    `10.${below(256)}.${below(256)}.${below(256)} user${below(500)} 2024-03-01T00:00:${String(i % 60).padStart(2, '0')}Z ` +
    `${pick(['GET', 'GET', 'POST', 'PUT'])} /api/${pick(['users', 'orders', 'items'])}/${below(5000)} ` +
    `${pick([200, 200, 200, 301, 404, 500, 503])} ${below(50_000)} "${i % 50 ? 'Mozilla/5.0 (X11; Linux)' : 'Navigateur été'}"\n`;
  const syllables = 'an be co da el fi go hu in jo ka le mi no or pa ré si tu ve'.split(' ');
  const vocabulary = times(5000, () => times(1 + below(4), () => pick(syllables)).join(''));
  const word = () => vocabulary[below(1 + below(vocabulary.length))];
  const proseLine = (i) => (i % 9 === 8 ? '\n' : `${times(4 + below(9), word).join(' ')}.\n`);
  const sale = (id) =>
    `${id},${pick(['north', 'south', 'east', 'west'])},${word()},${1 + below(20)},${(below(99_999) / 100).toFixed(2)},2024-0${1 + below(9)}-1${below(10)}\n`;
  const user = (id) => ({ id, name: `user ${id}`, team: `team-${below(40)}`, score: below(1000), tags: ['a', 'b'] });
  const sourceLine = (i) => (below(60) ? `export const value${i} = compute(${below(9999)});\n` : '// TODO: check\n');

  const log = times(100_000 * scale, logLine);
  const users = times(20_000 * scale, user);
  const files = {
    'access.log': log.join(''),
    'edited.log': log.map((line, i) => (i % 400 === 7 ? logLine(i) : i % 1000 === 500 ? '' : line)).join(''),
    'book.txt': times(100_000 * scale, proseLine).join(''),
    'sales.csv': `id,region,item,count,price,day\n${times(100_000 * scale, sale).join('')}`,
    'numbers.txt': times(100_000 * scale, () => `${below(10_000_000)}\n`).join(''),
    'users.json': JSON.stringify(users),
    'users.jsonl': users.map((each) => `${JSON.stringify(each)}\n`).join(''),
    'users.yaml': users
      .slice(0, 2000 * scale)
      .map(({ id, name, team }) => `- id: ${id}\n  name: ${name}\n  team: ${team}\n`)
      .join(''),
  };
  for (let i = 0; i < 3000 * scale; i++) {
    files[`repo/pkg${i % 30}/mod${i % 11}/file${i}.ts`] = times(40, sourceLine).join('');
  }
  return files;
}
