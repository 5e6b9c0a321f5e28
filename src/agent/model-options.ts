// What every request to a model needs.
import type { LanguageModel, ModelMessage, streamText } from 'ai';
import { check } from '../sandbox/host/arguments.ts';
import type { ModelEvent } from './events.ts';
import type { PromptSource } from './prompt.ts';

export interface ModelOptions {
  readonly model: LanguageModel;
  /** Passed to the AI SDK with each request, such as `{ anthropic: { effort: 'low' } }`. */
  readonly providerOptions?: Parameters<typeof streamText>[0]['providerOptions'];
  /** In tokens; 128,000 by default. An overflow that the provider reports lowers it. */
  readonly contextLength?: number;
  /** How often a failed model call is tried again; 2 by default. */
  readonly maxRetries?: number;
  /** How long the provider may send nothing before the call fails; 180 by default. */
  readonly maxSilenceSeconds?: number;
}

export const MODEL_OPTIONS = ['model', 'providerOptions', 'contextLength', 'maxRetries', 'maxSilenceSeconds'] as const;

export function checkModelOptions(options: ModelOptions): void {
  const { model, providerOptions = {}, maxRetries = 0 } = options;
  const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null;
  check(Boolean(model), 'model', 'a language model');
  check(
    isObject(providerOptions) && Object.values(providerOptions).every(isObject),
    'providerOptions',
    'an object with an object of options for each provider',
  );
  check(Number.isInteger(maxRetries) && maxRetries >= 0, 'maxRetries', 'a whole number, 0 or more');
  for (const name of ['contextLength', 'maxSilenceSeconds'] as const)
    check(typeof (options[name] ?? 1) === 'number' && (options[name] ?? 1) > 0, name, 'a number above 0');
}

export interface ModelCall extends ModelOptions, PromptSource {
  /** The conversation, to which the reply is added. */
  readonly messages: ModelMessage[];
  readonly signal: AbortSignal;
  onText?(text: string): void;
  onModelEvent?(event: ModelEvent): void;
}
