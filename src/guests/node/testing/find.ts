import { resolvePath } from '../../../fs/paths.ts';
import { walk } from '../../../fs/walk.ts';
import { CommandError, type Process, type Task } from '../../../kernel/index.ts';

const SCRIPT = /\.[cm]?[jt]s$/;
const TEST_NAME = /^(test(-.+)?|.+[._-]test)\.[cm]?[jt]s$/;

/** The files that `node --test` runs: those given, and below each directory those with a test's name or in `test/`. */
export function* findTestFiles(proc: Process, operands: readonly string[]): Task<string[]> {
  const { fs } = proc;
  const found = new Set<string>();
  for (const operand of operands.length > 0 ? operands : ['.']) {
    const root = resolvePath(fs.getcwd(), operand);
    if (!fs.find(root)) throw new CommandError(`Could not find '${root}'`);
    const visits = walk(fs, root, {
      follow: 'operands',
      onError(_path, error) {
        throw error;
      },
    });
    for (const visit of visits) {
      const { path, name, inode, parent } = visit;
      visit.skip = name === 'node_modules' && parent !== undefined;
      const isInTestDirectory = path.includes('/test/', root.lastIndexOf('/'));
      const isTest = !parent || TEST_NAME.test(name) || (SCRIPT.test(name) && isInTestDirectory);
      if (inode.type === 'file' && isTest) found.add(path);
      if (proc.due()) yield;
    }
  }
  return [...found].sort();
}
