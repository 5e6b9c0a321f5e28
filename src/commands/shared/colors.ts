// The colours of LS_COLORS, for ls and tree.
import type { Inode } from '../../fs/inode.ts';
import type { Environment } from '../../kernel/index.ts';

const DEFAULT_COLORS = 'di=01;34:ln=01;36:pi=33:cd=01;33:ex=01;32:su=37;41:sg=30;43:st=37;44:ow=34;42:tw=30;42';

/** Gives the codes for a name, if it has any. `target` is what a link points to; no inode means a missing file. */
export type Palette = (name: string, inode: Inode | undefined, target?: Inode) => string | undefined;

export function readPalette(env: Environment): Palette {
  const pairs = `${DEFAULT_COLORS}:${env.get('LS_COLORS') ?? ''}`
    .split(':')
    .map((pair) => pair.split('=') as [string, string]);
  const codes = new Map(pairs.map(([key, value]) => [key, /^0*$/.test(value ?? '') ? undefined : value]));
  const endings = pairs.filter(([key]) => key.startsWith('*')).reverse();
  const when = (condition: unknown, key: string): string | undefined => (condition ? codes.get(key) : undefined);

  const palette: Palette = (name, inode, target) => {
    if (!inode) return codes.get('mi') ?? codes.get('or');
    const { type, mode } = inode;
    if (type === 'symlink') {
      if (codes.get('ln') === 'target') return target ? palette(name, target) : codes.get('or');
      return when(!target, 'or') ?? codes.get('ln');
    }
    if (type === 'directory') {
      return (
        when((mode & 0o1002) === 0o1002, 'tw') ?? when(mode & 2, 'ow') ?? when(mode & 0o1000, 'st') ?? codes.get('di')
      );
    }
    if (type !== 'file') return codes.get(type === 'fifo' ? 'pi' : 'cd');
    const special =
      when(mode & 0o4000, 'su') ?? when(mode & 0o2000, 'sg') ?? when(mode & 0o111, 'ex') ?? when(inode.nlink > 1, 'mh');
    return (
      special ??
      endings.find(([key]) => name.toLowerCase().endsWith(key.slice(1).toLowerCase()))?.[1] ??
      codes.get('fi')
    );
  };
  return palette;
}

/** The mark that `ls -F` puts after a name. */
export function typeMark({ type, mode }: Inode): string {
  return { file: mode & 0o111 ? '*' : '', directory: '/', symlink: '@', fifo: '|', device: '' }[type];
}
