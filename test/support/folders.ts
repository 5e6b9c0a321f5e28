import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder on the disk that lasts for one test. */
export function folderWith(files) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'tabshell-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), content);
  }
  return root;
}

/** The text of each file and the target of each link, by path. */
export function readFolder(root, folder = root, found = {}) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) readFolder(root, path, found);
    else found[relative(root, path)] = entry.isFile() ? fs.readFileSync(path, 'utf8') : `-> ${fs.readlinkSync(path)}`;
  }
  return found;
}
