export const shell = {
  'arithmetic loop': 's=0; for ((i=0;i<N;i++)); do ((s+=i*3%7)); done; echo $s',
  'function calls':
    'f() { local a=$1; [ "$a" -gt 5 ] && n=$((n+1)); }; for i in $(seq $((N/5))); do f $i; done; echo $n',
  'string operations':
    'for i in $(seq $((N/5))); do p=src/m$i/file.test.ts; b=${p##*/}; [[ $b == *.ts ]] && o=${b%%.*}_${p//\\//-}; done; echo $o',
  'associative array':
    'declare -A m; for i in $(seq $((N/5))); do k=k$((i%997)); m[$k]=$((${m[$k]:-0}+i)); done; echo ${#m[@]} ${m[k5]}',
  'while read':
    'head -$((N/5)) access.log > part; n=0; while read -r ip _ _ _ _ status _; do [[ $status == 500 ]] && ((n++)); done < part; echo $n',
  'read CSV and printf': `head -$((N/10)) sales.csv | while IFS=, read -r id region item count rest; do printf '%-8s %6s %s\\n' "$region" "$id" "\${item^^}"; done > out`,
  'case and regex': `n=0; for w in $(head -$((N/50)) book.txt); do case $w in a*|e*) ((n++));; *.) [[ $w =~ ^(..)(.*)\\.$ ]] && last=\${BASH_REMATCH[2]};; esac; done; echo $n $last`,
  'mapfile and arrays':
    'mapfile -t all < numbers.txt; big=(); for x in "${all[@]:0:N/4}"; do ((x > 5000000)) && big+=("$x"); done; printf "%s\\n" "${big[@]}" > out',
  'shift through arguments': 'set -- $(seq $((N/10))); s=0; while (($#)); do s=$((s+$1)); shift; done; echo $s',
  'globs and tests': 'n=0; for f in repo/*/*/*.ts; do [[ -f $f && -s $f ]] && n=$((n+1)); done; echo $n',
  'here-documents':
    'for i in $(seq $((N/50))); do read -r a b <<< "key $i"; read -r c <<END\n$a=$b\nEND\ndone; echo $c',
  'append to a file': 'rm -f out; for i in $(seq $((N/5))); do echo "line $i" >> out; done',
};

/** These rows mostly start programs, which costs next to nothing here. The headline mean leaves them out. */
export const spawn = {
  'command substitution': 'for i in $(seq $((N/100))); do x=$(basename /a/b/$i.txt .txt); done; echo $x',
  'small pipelines': 'for i in $(seq $((N/300))); do echo "item $i" | sed s/item/row/ | tr a-z A-Z; done | tail -1',
  'date, env and expr': 'for i in $(seq $((N/1000))); do date -ud @$i +%F; env A=1 printenv A; expr $i + 1; done > out',
  'jobs and wait': 'for i in $(seq $((N/500))); do timeout 5 true & done; wait; echo done',
  'make with recipes': {
    setUp: `printf 'all: $(addprefix t,$(shell seq %d))\\nt%%:\\n\\t@echo $@ | cat\\n' $((N/500)) > recipes.mk`,
    script: 'make -f recipes.mk > out',
  },
};
