// Written after the others had been tuned, to see whether their figure holds for work that was not.
import { inProject } from './git.js';
import { program } from './guests.js';

export const later = {
  'top talkers': `awk '$6 >= 500 { print $2 }' access.log | sort | uniq -c | sort -k1,1nr -k2 | head -20`,
  'requests per second': `sed -E 's/.*T([0-9:]+)Z.*/\\1/' access.log | sort | uniq -c > out`,
  'awk joins two files': `awk -F, 'NR == FNR { n[NR] = $1; next } $1 in n { print $3, n[$1] }' numbers.txt sales.csv > out`,
  'CSV to Markdown': `sed 's/,/ | /g; s/^/| /; s/$/ |/' sales.csv > out`,
  'longest lines': `awk '{ print length($0) "\\t" NR }' book.txt | sort -k1,1nr -k2,2n | head -100 > out`,
  'grep with alternatives': `grep -nE '\\b(anbe|fijo|sive)\\b' book.txt > out`,
  'files without a word': 'grep -rL TODO repo --include=*.ts | sort > out',
  'lines per file': `find repo -name '*.ts' -exec wc -l {} + | grep -v total | awk '{ print $1, $2 }' | sort > out`,
  'duplicate files': 'find repo -type f -exec md5sum {} + | sort | uniq -w3 -d > out',
  'rg with replacement': `rg -o -r '$2=$1' 'value(\\d+) = compute\\((\\d+)' repo --sort path > out`,
  'squeeze blank lines': `sed '/^$/d' book.txt | cut -c1-30 | uniq > out`,
  'recursive function':
    'fib() { (($1 < 2)) && { ((sum += $1)); return; }; fib $(($1 - 1)); fib $(($1 - 2)); }; sum=0; fib $((N > 10000 ? 19 : 13)); echo $sum',
  'build a string': `s=; for f in repo/*/*/*; do n=\${f##*/}; s+="\\"\${n%.ts}\\": \\"\${f%/*}\\",\\n"; done; printf %b "$s" > out`,
  'generate files': `mkdir gen; for ((i = 0; i < N / 100; i++)); do printf 'id: %d\\nname: n%04d\\n' $i $i > gen/$i.yml; done; cat gen/* | wc; rm -r gen`,
  'backup of changes': `tar -cf - repo/pkg1* | gzip -1 | gunzip | tar -xOf - | wc -l`,
  'jq reshapes': `jq -c '[.[] | {key: .name, value: .score}] | from_entries' users.json > out`,
  'sqlite3 with an index': `sqlite3 :memory: '.import --csv sales.csv s' 'create index i on s(item)' 'select item, count(*) from s group by 1 order by 2 desc, 1 limit 50' > out`,
  'python3 counts words': program(
    'python3',
    `import collections\nprint(collections.Counter(open('book.txt').read().split()).most_common(50))`,
  ),
  'git show and ls-files': inProject('{ git show topic; git ls-files -s; git shortlog -sn main; } > ../out'),
  'git cherry-pick': inProject(
    'git cherry-pick topic~2..topic > /dev/null; git rev-parse HEAD; git reset -q --hard HEAD~2',
  ),
};
