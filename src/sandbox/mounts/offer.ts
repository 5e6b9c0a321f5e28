import { expose } from 'comlink';
import { toBytes } from '../../text/codec.ts';
import { isData } from '../host/arguments.ts';
import type { Service } from '../host/services.ts';
import type { CustomSource, MountEntry } from './protocol.ts';
import type { OfferedSource } from './sources/custom.ts';

/** The host's service for a source of its own. */
export function offerSource(source: CustomSource): Service {
  let lastList: unknown;

  async function read(path: string, start: number, end: number): Promise<Uint8Array> {
    const data = await source.read(path, { start, end });
    if (!isData(data)) throw new TypeError(`read('${path}') must give a Uint8Array or a string`);
    return new Uint8Array(toBytes(data));
  }

  async function complete(given: MountEntry | string): Promise<MountEntry> {
    const {
      path: name,
      type = 'file',
      size,
      mode,
      mtimeMs,
      target,
    } = typeof given === 'string' ? ({ path: given } as MountEntry) : given;
    const path = String(name).replace(/^\.?\/|\/$/g, '');
    if (typeof name !== 'string' || path.split('/').some((part) => /^\.{0,2}$|\0/.test(part)))
      throw new TypeError(`list() gave '${name}', which is no path inside the source`);
    if (
      !['file', 'directory', 'symlink'].includes(type) ||
      !(size === undefined || (Number.isSafeInteger(size) && size >= 0))
    )
      throw new TypeError(`list() gave a wrong type or size for '${name}'`);
    const knownSize = size ?? (type === 'file' ? (await read(path, 0, Infinity)).length : 0);
    return { path, type, size: knownSize, mode, mtimeMs, target };
  }

  const offered: OfferedSource = {
    async list(isKnown) {
      const list = await source.list();
      if (isKnown && list === lastList && Object.isFrozen(list)) return undefined;
      lastList = list;
      return Promise.all(Array.from(list, complete));
    },
    read,
    write: async (path, bytes) => void (await source.write?.(path, bytes)),
    remove: async (path) => void (await source.remove?.(path)),
  };
  return (port) => {
    expose(offered, port);
    return () => {};
  };
}
