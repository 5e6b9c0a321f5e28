import type { JSX } from 'preact';
import { isKeyForgotten, isScripted, lacksKey, type Settings } from '../common/settings.ts';
import { useValue } from '../common/state.ts';
import type { ModelStatus } from './model-status.ts';

function labelOf(settings: Settings): string {
  if (isScripted(settings)) return 'Scripted · connect a model';
  if (isKeyForgotten(settings)) return 'Key forgotten · enter it again';
  return lacksKey(settings) ? 'No key · enter one' : settings.model;
}

export function ModelButton({ settings, onClick }: { settings: Settings; onClick(): void }): JSX.Element {
  return (
    <button type="button" class="quiet model" onClick={onClick}>
      {labelOf(settings)}
    </button>
  );
}

export function ModelActivity({ status }: { status: ModelStatus }): JSX.Element | null {
  const activity = useValue(status.activity);
  if (activity === undefined) return null;
  return (
    <p class="activity muted">
      <span class="working" role="img" aria-label="Working" />
      {activity}
    </p>
  );
}

export function TokensUsed({ status }: { status: ModelStatus }): JSX.Element | null {
  const usage = useValue(status.usage);
  const isCompacted = useValue(status.isCompacted);
  if (!usage) return null;
  const { inputTokens, outputTokens, cachedTokens, contextLength } = usage;
  return (
    <small class="tokens muted">
      {(inputTokens + outputTokens).toLocaleString('en')} of {contextLength.toLocaleString('en')} tokens
      {cachedTokens > 0 && ` · ${cachedTokens.toLocaleString('en')} cached`}
      {isCompacted && ' · older steps shortened'}
    </small>
  );
}
