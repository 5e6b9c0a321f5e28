const IDENTITY =
  "export GIT_{AUTHOR,COMMITTER}_{NAME=a,EMAIL=a@example.com,DATE='1700000000 +0000'} GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=gc.auto GIT_CONFIG_VALUE_0=0";

/**
 * The tree with a history on `main`, and a branch `topic` from its first commit that changes a third of the files.
 * The history has at most 200 commits, because ten times as many on ten times the files take minutes to make.
 */
const HISTORY = `[ -d project ] || {
  cp -r repo project && cd project && git init -qb main && git add . && git commit -qm first
  git switch -qc topic && for p in pkg2*; do sed -i 1s/^/x/ $p/*/*; git commit -qam $p; done && git switch -q main
  for i in $(seq $((N < 100000 ? N/500 : 200))); do echo "note $i" >> pkg0/mod0/file0.ts; git commit -qam "change $i"; done
}`;

export const inProject = (script) => ({
  setUp: `${IDENTITY}; ${HISTORY}`,
  script: `${IDENTITY}; cd project; ${script}`,
});

export const git = {
  'git init, add and commit': `${IDENTITY}; cd repo && git init -qb main && git add . && git commit -qm all && git rev-parse HEAD; rm -rf .git`,
  'git status': inProject('echo x > new; git status --short; rm new'),
  'git commit of one file': inProject(
    'echo x >> pkg1/mod1/file1.ts; git commit -qam one; git rev-parse HEAD; git reset -q --hard HEAD~',
  ),
  'git diff': inProject('git diff main topic > ../out'),
  'git log --stat': inProject('git log --stat main topic > ../out'),
  'git log -p of a path': inProject('git log -p -- pkg0 > ../out'),
  'git blame': inProject('git blame pkg0/mod0/file0.ts > ../out'),
  'git grep': inProject('git grep -n TODO > ../out'),
  'git switch': inProject('git switch -q topic && cat pkg2/*/* > ../out && git switch -q main'),
  'git stash': inProject('sed -i 1d pkg3/*/*; git stash -q; git stash pop -q; git diff --shortstat; git checkout -q .'),
  'git merge': inProject('git merge -q --no-edit topic; git rev-parse HEAD; git reset -q --hard HEAD~'),
  'git rebase': inProject(
    'git switch -qc try topic; git rebase -q main; git rev-parse HEAD; git switch -q main; git branch -qD try',
  ),
  'git apply': inProject(
    'git diff main...topic > ../edits; git apply ../edits; git diff --shortstat; git apply -R ../edits',
  ),
  'git clone': inProject('git clone -q . ../cloned; git -C ../cloned rev-parse HEAD; rm -rf ../cloned'),
};
