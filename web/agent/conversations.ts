// The conversations as they are saved beside the files.
import type { SandboxStorage } from 'tabshell';
import type { AgentOptions, AgentProgress } from 'tabshell/agent';
import { State } from '../common/state.ts';
import { type ChatEntry, withInterruption } from './entries.ts';

const CURRENT_KEY = 'conversation';
const EARLIER_KEY = 'earlier-conversations';

export interface Conversation {
  readonly entries: readonly ChatEntry[];
  readonly messages?: AgentOptions['messages'];
  readonly progress?: AgentProgress;
  /** The entries as they were before each rewind that can still be undone, oldest first. */
  readonly beforeRewinds?: readonly (readonly ChatEntry[])[];
  /** It was saved in the middle of a turn. */
  readonly isRunning?: boolean;
}

export const titleOf = ({ entries }: Conversation): string =>
  entries.flatMap((entry) => (entry.kind === 'user' ? entry.text : []))[0] ?? 'A conversation';

export class Conversations {
  /** Those that "New conversation" has put aside, newest first. */
  readonly earlier: State<readonly Conversation[]>;
  readonly #storage: SandboxStorage;

  constructor(storage: SandboxStorage) {
    this.#storage = storage;
    this.earlier = new State((storage.get(EARLIER_KEY) as readonly Conversation[] | undefined) ?? []);
  }

  loadCurrent(): Conversation {
    const saved = (this.#storage.get(CURRENT_KEY) as Conversation | undefined) ?? { entries: [] };
    return saved.isRunning ? { ...saved, entries: withInterruption(saved.entries) } : saved;
  }

  saveCurrent(conversation: Conversation): Promise<void> {
    return this.#storage.set(CURRENT_KEY, conversation);
  }

  putAside(conversation: Conversation): Promise<void> {
    return this.#saveEarlier([conversation, ...this.earlier.value]);
  }

  remove(conversation: Conversation): Promise<void> {
    return this.#saveEarlier(this.earlier.value.filter((one) => one !== conversation));
  }

  #saveEarlier(earlier: readonly Conversation[]): Promise<void> {
    this.earlier.set(earlier);
    return this.#storage.set(EARLIER_KEY, earlier);
  }
}
