export interface ListedModel {
  /** The name of the GGUF file, which is also the model's name in the settings. */
  readonly file: string;
  /** Its repository on Hugging Face. */
  readonly repository: string;
  readonly title: string;
  readonly bytes: number;
  readonly note: string;
}

/** All are under the Apache 2.0 licence. The first is the default. */
export const LISTED_MODELS: readonly ListedModel[] = [
  {
    file: 'Qwen3.5-2B-Q4_K_M.gguf',
    repository: 'unsloth/Qwen3.5-2B-GGUF',
    title: 'Qwen3.5 2B',
    bytes: 1.28e9,
    note: 'Trained to call tools. Without WebGPU, a task takes minutes.',
  },
  {
    file: 'Qwen3.5-0.8B-Q4_K_M.gguf',
    repository: 'unsloth/Qwen3.5-0.8B-GGUF',
    title: 'Qwen3.5 0.8B',
    bytes: 0.533e9,
    note: 'Smaller and faster, and wrong more often.',
  },
  {
    file: 'smollm2-1.7b-instruct-q4_k_m.gguf',
    repository: 'HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF',
    title: 'SmolLM2 1.7B',
    bytes: 1.06e9,
    note: 'For tasks that take one command.',
  },
];

export const urlOf = ({ repository, file }: ListedModel): string =>
  `https://huggingface.co/${repository}/resolve/main/${file}`;

export const formatSize = (bytes: number): string =>
  bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.ceil(bytes / 1e6)} MB`;
