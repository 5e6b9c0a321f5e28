import { joinPath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { equalBytes } from '../../../text/bytes.ts';
import { type TarMember, TYPES } from '../../shared/archives/tar-format.ts';
import type { TarReader } from '../../shared/archives/tar-reader.ts';
import type { TarJob } from './job.ts';
import { forEachChosen, localName } from './members.ts';

/** Prints how files differ from their members. */
export function* compareAll(job: TarJob, reader: TarReader): Task {
  const { proc } = job;
  const { fs } = proc;

  function* differences(member: TarMember, path: string, directory: string): Task<(string | false)[]> {
    const inode = fs.lstat(path);
    if (member.type === TYPES.link) {
      return [
        inode !== fs.find(joinPath(directory, localName(job, member.linkName, 'h')), false) &&
          `Not linked to ${member.linkName}`,
      ];
    }
    if (member.type !== TYPES[inode.type]) return ['File type differs'];
    if (inode.type === 'symlink') return [inode.target !== member.linkName && 'Symlink differs'];
    const mode = inode.mode !== member.mode && 'Mode differs';
    if (inode.type !== 'file') return [mode];
    return [
      mode,
      inode.uid !== member.uid && 'Uid differs',
      inode.gid !== member.gid && 'Gid differs',
      Math.floor(inode.mtimeMs / 1000) !== Math.floor(member.mtimeMs / 1000) && 'Mod time differs',
      inode.size !== member.size ? 'Size differs' : !(yield* hasSameData(path)) && 'Contents differ',
    ];
  }

  function* hasSameData(path: string): Task<boolean> {
    const input = yield* proc.open(path);
    let same = true;
    yield* reader.copyData(function* (bytes) {
      same &&= equalBytes(bytes, yield* input.readExactly(bytes.length));
    });
    input.close();
    return same;
  }

  yield* forEachChosen(job, reader, function* (member, directory) {
    const name = localName(job, member.name, 'r');
    const path = name.startsWith('/') ? name : joinPath(directory, name);
    job.announce(member, member.name);
    const found = fs.find(path, false) ? (yield* differences(member, path, directory)).filter(Boolean) : undefined;
    if (!found) proc.warn(`${name}: Warning: Cannot stat: No such file or directory`);
    for (const difference of found ?? []) proc.stdout.print(`${name}: ${difference}\n`);
    job.differs ||= found?.length !== 0;
  });
}
