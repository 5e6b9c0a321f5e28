import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folders.ts';

const ALLOWED = {
  'src/kernel/down.ts': "import '../fs/a.ts'; import './shell/a.ts'; // import '../shell/a.ts';",
  'src/commands/sed/own.ts': "import './a.ts'; import '../shared/a.ts'; const text = \"import '../awk/a.ts'\";",
};
const REFUSED = {
  'src/text/value.ts': "import { a } from '../fs/a.ts';",
  'src/fs/type.ts': "import type { A } from '../kernel/a.ts';",
  'src/kernel/inline-type.ts': "type A = import('../shell/a.ts').A;",
  'src/shell/deep/lazy.ts': "const load = () => import('../../commands/catalog.ts');",
  'src/guests/named.ts': "export { a } from '../sandbox/a.ts';",
  'src/cli/all.ts': "export * from '../../web/a.ts';",
  'src/commands/sed/family.ts': "import '../awk/a.ts';",
  'src/commands/shared/family.ts': "import '../awk/a.ts';",
  'src/unlisted/a.ts': '',
};

test('the check names each file that imports from a later layer or from another family', () => {
  const options = { cwd: folderWith({ ...ALLOWED, ...REFUSED }), encoding: 'utf8' };
  const { status, stderr } = spawnSync(process.execPath, [resolve('config/layers.js')], options);
  expect(stderr.match(/^[^:\n]+/gm).sort()).toEqual(Object.keys(REFUSED).sort());
  expect(status).toBe(1);
});
