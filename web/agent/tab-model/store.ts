// Keeps model files, and the program that runs them, in the browser's cache. An entry is stored whole or not at all.
import wasmUrl from '@wllama/wllama/esm/wasm/wllama.wasm?url&no-inline';
import { formatSize, type ListedModel, urlOf } from './catalog.ts';

const MODELS_CACHE = 'tabshell-models';
const ENGINE_CACHE = 'tabshell-model-engine';
/** The room that a model must leave free, because the person's files are saved in the same storage. */
const RESERVE_BYTES = 200e6;

export interface Transfer {
  readonly signal: AbortSignal;
  onProgress(loadedBytes: number, totalBytes: number): void;
}

const keyOf = (name: string): string => `/models/${encodeURIComponent(name)}`;

async function openCache(name: string): Promise<Cache> {
  if (!isSecureContext) throw new Error('A model can only be kept by a page on https or localhost.');
  return caches.open(name);
}

/** The size of each stored model, by its name. */
export async function storedModels(): Promise<Map<string, number>> {
  const cache = await openCache(MODELS_CACHE);
  const names = (await cache.keys()).map(({ url }) => decodeURIComponent(url.slice(url.lastIndexOf('/') + 1)));
  return new Map(await Promise.all(names.map(async (name) => [name, (await readModel(name))?.size ?? 0] as const)));
}

export async function readModel(name: string): Promise<Blob | undefined> {
  return (await (await openCache(MODELS_CACHE)).match(keyOf(name)))?.blob();
}

export async function removeModel(name: string): Promise<void> {
  await (await openCache(MODELS_CACHE)).delete(keyOf(name));
}

/** llama.cpp as WebAssembly. It is fetched once for each version of the site. */
export async function readEngine(): Promise<Blob> {
  const cache = await openCache(ENGINE_CACHE);
  if (!(await cache.match(wasmUrl))) {
    const olderVersions = await cache.keys();
    await cache.add(wasmUrl);
    for (const request of olderVersions) await cache.delete(request);
  }
  return new Blob([await ((await cache.match(wasmUrl)) as Response).blob()], { type: 'application/wasm' });
}

async function checkIsModel(name: string, content: Blob | undefined): Promise<void> {
  if ((await content?.slice(0, 4).text()) !== 'GGUF') throw new Error(`${name} is not a model in the GGUF format.`);
}

async function store(
  name: string,
  bytes: number,
  open: () => Promise<ReadableStream<Uint8Array>>,
  transfer: Transfer,
): Promise<void> {
  const { quota = Infinity, usage = 0 } = await navigator.storage.estimate();
  if (quota - usage < bytes + RESERVE_BYTES)
    throw new Error(`${name} takes ${formatSize(bytes)}, and this browser has too little room left for the page.`);
  await readEngine();
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      loaded += chunk.length;
      transfer.onProgress(loaded, bytes);
      controller.enqueue(chunk);
    },
  });
  const content = (await open()).pipeThrough(counter, { signal: transfer.signal });
  await (await openCache(MODELS_CACHE)).put(keyOf(name), new Response(content));
}

export async function downloadModel(model: ListedModel, transfer: Transfer): Promise<void> {
  const open = async (): Promise<ReadableStream<Uint8Array>> => {
    const response = await fetch(urlOf(model), { signal: transfer.signal, cache: 'no-store' }).catch(() => {
      throw new Error('Hugging Face could not be reached.');
    });
    if (!response.ok || !response.body) throw new Error(`Hugging Face answered ${response.status} for ${model.file}.`);
    return response.body;
  };
  await store(model.file, model.bytes, open, transfer);
  await checkIsModel(model.file, await readModel(model.file)).catch(async (error) => {
    await removeModel(model.file);
    throw error;
  });
}

export async function storeModelFile(file: File, transfer: Transfer): Promise<void> {
  await checkIsModel(file.name, file);
  await store(file.name, file.size, async () => file.stream(), transfer);
}
