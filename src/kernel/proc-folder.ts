// /proc is built anew each time that a path leads into it. The root directory does not list it, so `find /` and `cp -r
// /` never enter it.
import { type DirectoryNode, type InodeType, pathOfDirectory, pathOfLink } from '../fs/inode.ts';
import { makeInode, type NodeOf } from '../fs/tree.ts';
import { encode } from '../text/codec.ts';
import type { Kernel } from './kernel.ts';
import type { Process } from './process.ts';

/** The inode numbers of /proc start here, far above those of real files. */
const FIRST_INO = 2 ** 40;

/** Files are kept in memory too, so they count beside variables and buffers. */
export function measureMemory(kernel: Kernel): Record<'total' | 'used' | 'free', number> {
  const total = kernel.limits.memoryBytes + kernel.tree.quota.fileBytes;
  const used = kernel.usedMemory + kernel.tree.usedBytes;
  return { total, used, free: total - used };
}

export function makeProcFolder(self: Process): DirectoryNode {
  let ino = FIRST_INO;
  function add<Type extends InodeType>(parent: DirectoryNode | undefined, name: string, type: Type): NodeOf<Type> {
    const inode = makeInode(type, ino++, type === 'file' ? 0o444 : 0o555, Date.now());
    inode.volatile = true;
    inode.uid = 0;
    inode.gid = 0;
    parent?.attach(name, inode);
    return inode;
  }
  const addFile = (parent: DirectoryNode, name: string, text: string): void =>
    add(parent, name, 'file').content.replace([{ bytes: encode(text) }]);

  const top = add(undefined, 'proc', 'directory');
  top.links.push({ directory: self.fs.root, name: 'proc' });
  const { total, free } = measureMemory(self.kernel);
  const sizes = Object.entries({ MemTotal: total, MemFree: free, MemAvailable: free, SwapTotal: 0, SwapFree: 0 });
  addFile(top, 'meminfo', sizes.map(([name, bytes]) => `${name}: ${Math.floor(bytes / 1024)} kB\n`).join(''));
  addFile(top, 'cpuinfo', 'processor\t: 0\nmodel name\t: tabshell\ncpu cores\t: 1\n\n');
  add(top, 'self', 'symlink').target = `${self.pid}`;
  for (const proc of self.kernel.processes.values()) {
    const folder = add(top, `${proc.pid}`, 'directory');
    addFile(folder, 'cmdline', `${proc.argv.join('\0')}\0`);
    add(folder, 'cwd', 'symlink').target = pathOfDirectory(proc.fs.cwd);
    const descriptors = add(folder, 'fd', 'directory');
    for (const [fd, { inode }] of proc.fds.entries()) {
      // A pipe or socket has no path, so /proc can open it only for a process that already holds it.
      const shared = self.fds.entries().find(([, file]) => file.inode === inode);
      const nameless = shared ? `/dev/fd/${shared[0]}` : `pipe:[${inode.ino}]`;
      add(descriptors, `${fd}`, 'symlink').target = inode.links.length > 0 ? pathOfLink(inode.links[0]) : nameless;
    }
  }
  return top;
}
