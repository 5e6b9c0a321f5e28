import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Sandbox } from 'tabshell';

const MAX_BYTES = 20 * 2 ** 20;

export const isImage = (path: string): boolean => /\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i.test(path);

/** A data: URL, because an SVG file that is opened from a blob: URL would run its scripts on this origin. */
async function readAsUrl({ fs }: Sandbox, path: string): Promise<string> {
  if ((await fs.stat(path)).size > MAX_BYTES) throw new Error('it is too large');
  const [bytes, { lookup }] = await Promise.all([fs.readFile(path), import('mrmime')]);
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([new Uint8Array(bytes)], { type: lookup(path) ?? 'image/x-icon' }));
  await new Promise((resolve) => reader.addEventListener('loadend', resolve));
  return String(reader.result);
}

/** An image file as it is now. `whenBroken` stands in for one that cannot be shown. */
export function ImageView({
  sandbox,
  path,
  whenBroken,
}: {
  sandbox: Sandbox;
  path: string;
  whenBroken?: JSX.Element;
}): JSX.Element | null {
  const [url, setUrl] = useState<string | null>();
  useEffect(() => {
    let latest = 0;
    const load = async (): Promise<void> => {
      const turn = ++latest;
      const loaded = await readAsUrl(sandbox, path).catch(() => null);
      if (turn === latest) setUrl(loaded);
    };
    void load();
    const stop = sandbox.on('change', (changes) => changes.some((change) => change.path === path) && load());
    return () => {
      latest++;
      stop();
    };
  }, [sandbox, path]);
  if (url === undefined) return null;
  if (url === null) return whenBroken ?? null;
  return (
    <div class="image">
      <img src={url} alt={path.slice(path.lastIndexOf('/') + 1)} onError={() => setUrl(null)} />
    </div>
  );
}
