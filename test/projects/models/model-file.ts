import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

const REPOSITORY = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';

/**
 * The GGUF file to test: the one that MODEL_FILE names, or else SmolLM2, which is downloaded and converted once.
 * That needs python3, and `llama-quantize` from llama.cpp.
 */
export function modelFile() {
  if (process.env.MODEL_FILE) return process.env.MODEL_FILE;
  const folder = join(tmpdir(), 'tabshell-models');
  const file = join(folder, `${basename(REPOSITORY)}-Q4_0.gguf`);
  if (existsSync(file)) return file;
  mkdirSync(folder, { recursive: true });
  const run = (program, ...args) => execFileSync(program, args, { cwd: folder, stdio: 'inherit' });
  const source = basename(REPOSITORY);
  run('python3', '-m', 'venv', 'venv');
  run('venv/bin/pip', 'install', '--quiet', 'huggingface_hub', 'gguf', 'safetensors', 'ml_dtypes');
  run(
    'venv/bin/hf',
    'download',
    REPOSITORY,
    'config.json',
    'tokenizer.json',
    'tokenizer_config.json',
    'model.safetensors',
    '--local-dir',
    source,
  );
  run('venv/bin/python', join(import.meta.dirname, 'smollm2-to-gguf.py'), source, 'f16.gguf');
  run('llama-quantize', 'f16.gguf', 'partial.gguf', 'Q4_0', '1');
  renameSync(join(folder, 'partial.gguf'), file);
  for (const name of ['f16.gguf', source]) rmSync(join(folder, name), { recursive: true });
  return file;
}
