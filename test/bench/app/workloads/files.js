export const files = {
  'find by name': `find repo -type f -name '*7.ts' | wc -l`,
  'find -printf': `find repo -type f -size +1 -printf '%s %p\\n' | sort > out`,
  'find and xargs': `find repo -name '*.ts' -print0 | xargs -0 cat | wc -l`,
  'copy and compare': 'cp -r repo copy && diff -r repo copy && rm -rf copy && echo same',
  'ls -lR': 'ls -lR repo | grep -c ^-',
  'du and tree': 'du -ab repo | wc -l; tree repo > out',
  stat: `stat -c '%n %s %a' repo/*/*/* > out`,
  'chmod -R': 'chmod -R go-r repo && chmod -R go+r repo && echo done',
  'touch, mv and rm': 'mkdir -p a b && (cd a && touch $(seq $((N/30)))) && mv a/* b && ls b | wc -l && rm -r a b',
  'make with nothing to do': {
    setUp: `printf 'SRC := $(wildcard repo/*/*/*.ts)\\nstamp: $(SRC)\\n\\t@touch $@\\ncount: stamp\\n\\t@echo $(words $(patsubst %%.ts,%%.js,$(SRC)))\\n' > Makefile; make`,
    script: 'make count',
  },
};
