import { type Demo, done, run } from './demo.ts';

const SLUGIFY = `#!/bin/bash
# Turns a title into the last part of a URL.
printf '%s\\n' "$1" |
  tr '[:upper:]' '[:lower:]' |
  sed -E 's/[^a-z0-9]+/-/' |
  sed -E 's/^-|-$//g'
`;

const TEST = `#!/bin/bash
failed=0
check() {
  actual=$(./slugify.sh "$1")
  if [[ $actual == "$2" ]]; then echo "ok   $2"; else echo "FAIL $2: got '$actual'"; failed=1; fi
}
check 'Hello' hello
check 'Hello World' hello-world
check 'Bash in a Tab!' bash-in-a-tab
exit $failed
`;

export const slugify: Demo = {
  files: () => ({ 'slugify.sh': SLUGIFY, 'test.sh': TEST }),
  setup: "chmod +x *.sh && git init -q && git add . && git commit -qm 'Add slugify'",
  plan: ['Run the tests', 'Fix the bug', 'Check and commit'],
  *steps(folder) {
    const failure = /^FAIL (.*)/m.exec(yield* run(`cd ${folder} && ./test.sh`, undefined, 1))?.[1];
    yield* done(1);
    yield* run('grep -n sed slugify.sh');
    const input = { path: `${folder}/slugify.sh`, old_string: "+/-/'", new_string: "+/-/g'" };
    yield { text: 'The first `sed` has no `g` flag, so it replaces only one gap.', tool: 'update_file', input };
    yield* done(2);
    const passed = (yield* run('./test.sh')).split('\n').length;
    const [commit] = (yield* run("git commit -qam 'Replace every gap in a slug' && git log --oneline")).split(' ');
    yield* done(3);
    return `The failure was \`${failure}\`. With the \`g\` flag **all ${passed} tests pass**, and the fix is commit \`${commit}\`.`;
  },
};
