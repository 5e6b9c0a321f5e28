// Runs a model in wllama's worker. wllama speaks OpenAI's format, so the usual provider talks to it through a `fetch`.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type ChatCompletionChunk, type ChatCompletionParams, Wllama } from '@wllama/wllama';
import { type AgentOptions, withPromptedTools } from 'tabshell/agent';
import { messageOf } from '../../common/state.ts';
import { readEngine, readModel } from './store.ts';

/** A small model that repeats itself would otherwise write until the context is full. */
const MOST_OUTPUT_TOKENS = 1024;
/** The tokens read in one go. Progress and Stop wait for a batch, and the CPU takes long over each token. */
const BATCH = { WebGPU: 512, CPU: 32 };

type Device = keyof typeof BATCH;
type Report = (activity: string) => void;
type Chunk = ChatCompletionChunk & { prompt_progress?: { total: number; processed: number } };

interface LoadedModel {
  readonly wllama: Wllama;
  readonly device: Device;
}

/** The one model that is in memory, or on its way there. */
let current: { readonly key: string; readonly engine: Promise<LoadedModel> } | undefined;

async function hasGpu(): Promise<boolean> {
  const adapter = await navigator.gpu?.requestAdapter();
  return adapter?.info.isFallbackAdapter === false;
}

async function loadOn(device: Device, model: Blob, contextLength: number): Promise<LoadedModel> {
  const wasmUrl = URL.createObjectURL(await readEngine());
  let firstError = '';
  const ignore = (): void => {};
  const error = (...words: unknown[]): void => {
    firstError ||= words.join(' ');
  };
  const wllama = new Wllama({ default: wasmUrl }, { logger: { debug: ignore, log: ignore, warn: ignore, error } });
  // Otherwise it would fetch another build from a CDN in some browsers.
  wllama.setCompat(null);
  try {
    await wllama.loadModel([model], {
      n_ctx: contextLength,
      n_parallel: 1,
      n_batch: BATCH[device],
      n_gpu_layers: device === 'CPU' ? 0 : undefined,
      jinja: true,
      warmup: false,
      default_template_kwargs: { enable_thinking: false },
    });
    if (!wllama.getModelMetadata().hparams.nVocab)
      throw new Error('the file is damaged, or of a kind that llama.cpp cannot run');
    return { wllama, device };
  } catch (failure) {
    await wllama.exit();
    throw new Error(`The model could not be loaded: ${messageOf(failure)}. ${firstError}`.trim());
  } finally {
    URL.revokeObjectURL(wasmUrl);
  }
}

async function load(name: string, contextLength: number): Promise<LoadedModel> {
  const model = await readModel(name);
  if (!model) throw new Error(`${name} is not stored in this browser. Download it or open its file in Settings.`);
  const onCpu = (): Promise<LoadedModel> => loadOn('CPU', model, contextLength);
  return (await hasGpu()) ? loadOn('WebGPU', model, contextLength).catch(onCpu) : onCpu();
}

/** Frees the memory of the model that is loaded. */
export function unload(): void {
  current?.engine.then(({ wllama }) => wllama.exit()).catch(() => {});
  current = undefined;
}

function engineFor(name: string, contextLength: number, report: Report): Promise<LoadedModel> {
  const key = `${contextLength} ${name}`;
  if (current?.key === key) return current.engine;
  unload();
  report(`Loading ${name}…`);
  const engine = load(name, contextLength);
  current = { key, engine };
  engine.catch(() => current?.engine === engine && unload());
  return engine;
}

function complete(
  { wllama, device }: LoadedModel,
  request: ChatCompletionParams,
  signal: AbortSignal | undefined,
  report: Report,
): Response {
  const events = new ReadableStream<string>({
    async start(controller) {
      const send = (event: object): void => controller.enqueue(`data: ${JSON.stringify(event)}\n\n`);
      signal?.addEventListener('abort', () => controller.error(signal.reason));
      let written = 0;
      const onData = (chunk: Chunk): void => {
        const progress = chunk.prompt_progress;
        const doing = progress
          ? `Reading: ${progress.processed} of ${progress.total} tokens`
          : `Writing: ${++written} tokens`;
        if (!signal?.aborted) report(`${doing}, on ${device}`);
        send(chunk);
      };
      const sampling = { temperature: 0, max_tokens: MOST_OUTPUT_TOKENS };
      try {
        await wllama.createChatCompletion({
          ...sampling,
          ...request,
          stream: true,
          return_progress: true,
          abortSignal: signal,
          onData,
        });
      } catch (error) {
        if (signal?.aborted) return;
        // The worker does not survive a crash, so the next request must load the model again.
        if (error instanceof Error && error.name === 'RuntimeError') unload();
        send({ error: { message: messageOf(error), code: 400 } });
      }
      controller.close();
    },
  });
  return new Response(events.pipeThrough(new TextEncoderStream()));
}

export async function createTabModel(
  name: string,
  contextLength: number,
  report: Report,
): Promise<AgentOptions['model']> {
  const engine = (): Promise<LoadedModel> => engineFor(name, contextLength, report);
  const model = createOpenAICompatible({
    name: 'tab',
    baseURL: 'tab://model',
    includeUsage: true,
    supportsStructuredOutputs: true,
    fetch: async (_url, init) =>
      complete(await engine(), JSON.parse(String(init?.body)), init?.signal ?? undefined, report),
  })(name);
  const hasTools = (await engine()).wllama.getChatTemplate()?.includes('tool_call');
  return hasTools ? model : withPromptedTools(model);
}
