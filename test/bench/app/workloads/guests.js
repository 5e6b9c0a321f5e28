export const jq = {
  'jq group_by': `jq -c 'group_by(.team) | map({team: .[0].team, total: (map(.score) | add)}) | .[0]' users.json`,
  'jq on lines': `jq -r 'select(.score > 500) | [.id, .name] | @csv' users.jsonl > out`,
  'jq pretty-prints': 'jq . users.json > out',
};

const SALES = `[ -f sales.db ] || sqlite3 sales.db '.import --csv sales.csv sales'`;

export const sqlite = {
  'sqlite3 .import': `rm -f new.db; sqlite3 new.db '.import --csv sales.csv sales' 'select count(*) from sales'`,
  'sqlite3 group by': {
    setUp: SALES,
    script: `sqlite3 sales.db 'select region, day, count(*), sum(count) from sales group by 1, 2 order by 1, 2' > out`,
  },
  'sqlite3 exports': { setUp: SALES, script: `sqlite3 -csv sales.db 'select id, region, price from sales' > out` },
  'sqlite3 inserts': `rm -f new.db; { echo 'create table t(a, b); begin;'; seq -f "insert into t values(%g, 'x');" $((N/5)); echo 'commit; select sum(a) from t;'; } | sqlite3 new.db`,
};

export const program = (command, source) => `${command} - > out <<'END'\n${source.trim()}\nEND`;

export const python = {
  'python3 csv': program(
    'python3',
    `
import collections, csv
totals = collections.Counter()
for row in csv.DictReader(open('sales.csv')):
    totals[row['region']] += int(row['count'])
print(sorted(totals.items()))`,
  ),
  'python3 json': program(
    'python3',
    `import json\nprint(json.dumps(sorted(json.load(open('users.json')), key=lambda u: u['score'])))`,
  ),
  'python3 re': program(
    'python3',
    `
import re
for line in open('access.log'):
    if found := re.search(r'POST (\\S+) 5\\d\\d', line):
        print(found[1])`,
  ),
  'python3 walks a tree': program(
    'python3',
    `import pathlib\nprint(sum(p.read_text().count('TODO') for p in pathlib.Path('repo').rglob('*.ts')))`,
  ),
};

export const node = {
  'node JSON': program(
    'node',
    `
const users = JSON.parse(require('fs').readFileSync('users.json', 'utf8'));
console.log(JSON.stringify(users.filter((user) => user.score > 500).map(({ id, name }) => ({ id, name })), null, 2));`,
  ),
  'node counts lines': program(
    'node',
    `
const counts = new Map();
for (const line of require('fs').readFileSync('access.log', 'utf8').trim().split('\\n')) {
  const user = line.split(' ')[1];
  counts.set(user, (counts.get(user) ?? 0) + 1);
}
for (const [user, count] of [...counts].sort()) console.log(user, count);`,
  ),
  'node walks a tree': program(
    'node',
    `
const fs = require('fs');
const paths = fs.readdirSync('repo', { recursive: true }).filter((path) => path.endsWith('.ts'));
console.log(paths.filter((path) => fs.readFileSync('repo/' + path, 'utf8').includes('TODO')).length);`,
  ),
};
