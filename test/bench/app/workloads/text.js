export const search = {
  'grep -cE': `grep -cE 'POST /api/(users|orders)/[0-9]+ 5[0-9]{2}' access.log`,
  'grep -v': `grep -v ' 404 ' access.log > out`,
  'grep -in': 'grep -in navigateur access.log > out',
  'grep -o': `grep -oE '/api/[a-z]+' access.log > out`,
  'grep -w with context': 'grep -w -C2 user77 access.log > out',
  'grep -Ff': { setUp: `seq -f 'orders/%g ' 300 > wanted`, script: 'grep -Ff wanted access.log > out' },
  'grep that opens with .*': `grep -E '.*user77.*POST' access.log > out`,
  'grep -r': 'grep -rn TODO repo | wc -l',
  'rg in a tree': `rg -l 'compute\\(99' repo | sort > out`,
  'rg in a file': `rg -n 'user4\\d+ .* 503' access.log > out`,
};

export const text = {
  'sed with groups': `sed -E 's/([0-9]+)\\.([0-9]+)\\.[0-9]+\\.[0-9]+/\\1.\\2.x.x/' access.log | tail -1`,
  'sed s///g': `sed 's/an/AN/g' book.txt > out`,
  'sed with addresses': `sed -n '/ 500 /p; 100,200p' access.log > out`,
  'sed -i in a tree': `sed -i 's/compute(/COMPUTE(/' repo/pkg1*/*/*.ts && sed -i 's/COMPUTE(/compute(/' repo/pkg1*/*/*.ts && cat repo/pkg1/*/* > out`,
  'awk sums': `awk '{n[$6]++; b[$6]+=$7} END {for (s in n) printf "%s %d %.1f\\n", s, n[s], b[s]/n[s]}' access.log | sort`,
  'awk prints fields': `awk -F, -v OFS='\\t' 'NR > 1 && $4 > 5 { print $1, toupper($2), $4 * $5 }' sales.csv > out`,
  'awk counts words': `awk '{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) print n[w], w }' book.txt | sort -k1,1nr -k2 > out`,
  'awk gsub and split': `awk '{ gsub(/[0-9]+/, "N", $5); split($1, p, "."); print p[2], $5 }' access.log > out`,
  wc: 'wc access.log book.txt',
  'cat, head and tail': 'cat access.log book.txt | tail -n +1000 | head -n $N > out',
  'cat -n and nl': 'cat -n book.txt | nl > out',
  seq: 'seq $((N*10)) > out',
  'rev and tac': 'tac book.txt | rev > out',
  'fold and expand': `fold -s -w 40 book.txt | expand > out`,
  fmt: 'head -$((N/5)) book.txt | tr -d é | fmt -w 60 > out',
  'column -t': 'head -$((N/5)) sales.csv | column -t -s, > out',
  numfmt: 'numfmt --to=iec < numbers.txt > out',
  bc: `head -$((N/10)) numbers.txt | sed 's|.*|scale=4; & / 7 + sqrt(&)|' | bc > out`,
  yq: `yq -o=json -I=0 '.[] | select(.id > 10) | .name' users.yaml > out`,
};

export const records = {
  sort: 'sort access.log > out',
  'sort -n': 'sort -n numbers.txt > out',
  'sort by keys': 'sort -t, -k2,2 -k5,5nr sales.csv > out',
  'sort -u of words': `tr -s ' ' '\\n' < book.txt | sort -u > out`,
  'cut, sort and uniq': `cut -d' ' -f5 access.log | sort | uniq -c | sort -k1,1nr -k2 | head -3`,
  cut: 'cut -d, -f2,5 sales.csv > out',
  'tr and wc': `tr ' ' '\\n' < access.log | wc -l`,
  'tr of cases': `tr a-z A-Z < book.txt | tr -d '.' > out`,
  paste: 'paste -d, numbers.txt sales.csv > out',
  'join and comm': {
    setUp:
      'cut -d, -f1,2 sales.csv | sort -t, -k1,1 > left; cut -d, -f1,5 sales.csv | sort -t, -k1,1 > right; sort numbers.txt > s1; seq $N | sort > s2',
    script: '{ join -t, left right; comm -3 s1 s2; } > out',
  },
  split: 'mkdir parts && split -l 1000 access.log parts/ && ls parts | wc -l && rm -r parts',
};

export const bytes = {
  base64: 'base64 access.log > out',
  'base64 -d': { setUp: 'base64 access.log > encoded', script: 'base64 -d encoded > out' },
  xxd: 'head -c $((N*10)) access.log | xxd > out',
  od: 'head -c $((N*5)) access.log | od -An -tx1 > out',
  iconv: 'iconv -f UTF-8 -t ISO-8859-1 book.txt > out',
  strings: 'strings book.txt > out',
  dd: 'dd if=access.log of=out bs=4k status=none',
};

export const compare = {
  'diff -u': 'diff -u access.log edited.log | tail -n +3 > out',
  'diff of many changes': {
    setUp: `sed '0~7s/a/A/' book.txt | head -$((N/5)) > new; head -$((N/5)) book.txt > old`,
    script: 'diff old new > out',
  },
  cmp: { setUp: '{ cat access.log; echo; } > longer', script: 'cmp -s access.log longer; echo $?' },
  patch: { setUp: 'diff -u access.log edited.log > edits', script: 'patch -s -o out access.log edits' },
};
