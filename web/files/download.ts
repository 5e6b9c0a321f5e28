import type { Sandbox } from 'tabshell';

export function downloadBytes(bytes: Uint8Array, name: string): void {
  const href = URL.createObjectURL(new Blob([new Uint8Array(bytes)], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function downloadFile(
  sandbox: Sandbox,
  path: string,
  name = path.slice(path.lastIndexOf('/') + 1),
): Promise<void> {
  downloadBytes(await sandbox.fs.readFile(path), name);
}

export async function downloadWorkspace(sandbox: Sandbox): Promise<void> {
  const archive = `/tmp/workspace-${Date.now()}.tar.gz`;
  try {
    const args = ['-czf', archive, '--ignore-failed-read', '-C', '/', 'workspace'];
    const { exitCode, stderr } = await sandbox.execFile('tar', args, { timeoutMs: Infinity });
    if (exitCode !== 0) throw new Error(`The workspace could not be packed. ${stderr}`);
    await downloadFile(sandbox, archive, 'workspace.tar.gz');
    if (stderr) throw new Error(`The download leaves out what could not be read. ${stderr}`);
  } finally {
    await sandbox.fs.rm(archive, { force: true });
  }
}
