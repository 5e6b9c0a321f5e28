import { type Demo, done, OffScript, run, seededPicker } from './demo.ts';

const PRICES: Record<string, number> = { Coffee: 4, Tea: 3, Cake: 5, Sandwich: 7, Juice: 4 };

function sales(): string {
  const pick = seededPicker();
  const rows = Array.from({ length: 400 }, () => {
    const item = pick([...Object.keys(PRICES), 'Coffee', 'Coffee']);
    return `${item},${PRICES[item] * pick([1, 1, 2, 3])}\n`;
  });
  return `item,amount\n${rows.join('')}`;
}

const PAGE = `<!doctype html>
<title>Sales</title>
<link rel="stylesheet" href="style.css">
<h1>Sales by item</h1>
<table></table>
<script type="module" src="app.js"></script>
`;

const STYLE = `body { margin: 20px; font: 15px system-ui, sans-serif; }
h1 { margin-top: 0; font-size: 20px; }
table { width: 100%; }
th { width: 6em; font-weight: 400; text-align: left; }
.bar { box-sizing: border-box; padding: 4px 8px; color: white; background: #0d7a68; border-radius: 4px; }
`;

const APP = `const totals = await (await fetch('totals.json')).json();
for (const { item, total } of totals) {
  const row = document.querySelector('table').insertRow();
  row.innerHTML = '<th></th><td><div class="bar"></div></td>';
  row.querySelector('th').textContent = item;
  Object.assign(row.querySelector('.bar'), { textContent: total, style: \`width: \${(100 * total) / totals[0].total}%\` });
}
`;

const SUM = `awk -F, 'NR > 1 { sum[$1] += $2 } END { for (item in sum) print item, sum[item] }' sales.csv |
  sort -k2,2nr | jq -Rn '[inputs / " " | {item: .[0], total: (.[1] | tonumber)}]' > totals.json`;

export const dashboard: Demo = {
  files: () => ({ 'sales.csv': sales(), 'index.html': PAGE, 'style.css': STYLE, 'app.js': APP }),
  plan: ['Sum up the sales', 'Start a server', 'Check it and show it'],
  *steps(folder, { preview, port }) {
    const url = `http://localhost:${port}/`;
    yield* run(`cd ${folder} && ${SUM}`, 'The page wants its numbers in `totals.json`.');
    yield* done(1);
    yield { tool: 'bash', input: { command: `python3 -m http.server ${port}`, run_in_background: true } };
    yield* done(2);
    const wait = `for try in {1..600}; do curl -sf ${url}totals.json && break; sleep 0.25; done`;
    const best = yield* run(`${wait} | jq -r '.[0] | "\\(.item), with \\(.total)"'`);
    if (!preview.ports.value.includes(port)) throw new OffScript('The server did not start, so the script ends here.');
    yield* done(3);
    preview.open(url);
    return `**The dashboard runs at ${url}**, on a server inside this tab. The best seller is ${best}. Edit \`style.css\`, and reload the preview.`;
  },
};
