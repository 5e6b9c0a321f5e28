// What the playground does when this tab has taken over the saving from another.
import type { SandboxEvents } from 'tabshell';
import { type Conversation, Conversations } from '../agent/conversations.ts';
import { State } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';

const CURRENT_KEY = 'conversation';
/** Where the store leaves the other tab's conversations when this tab has changed its own. */
const DISPLACED_KEYS = [`${CURRENT_KEY}:other-tab`, 'earlier-conversations:other-tab'];

export class OtherTab {
  /** Goes up when the stored conversations are no longer those on the screen. */
  readonly conversationVersion = new State(0);
  readonly #workspace: Workspace;
  #isWaitingForTurn = false;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    workspace.sandbox.on('takeover', (detail) => this.#takeOver(detail));
    workspace.sandbox.on('save', () => this.#isWaitingForTurn && this.#showAfterTurn());
    // The page may have been closed while it waited for a turn to end.
    this.#keepDisplaced();
  }

  #takeOver({ setAside, keys }: SandboxEvents['takeover']): void {
    if (setAside.length > 0) {
      const more = setAside.length > 3 ? ` and ${setAside.length - 3} more` : '';
      this.#workspace.notify({
        text: `Both tabs changed the same files. This tab's versions are kept as ${setAside.slice(0, 3).join(', ')}${more}.`,
      });
    }
    if (keys.includes(CURRENT_KEY)) this.#show();
    else if (keys.some((key) => key.includes(CURRENT_KEY))) this.#showAfterTurn();
  }

  #showAfterTurn(): void {
    const current = this.#workspace.sandbox.storage.get(CURRENT_KEY) as Conversation | undefined;
    this.#isWaitingForTurn = current?.isRunning === true;
    if (!this.#isWaitingForTurn) this.#show();
  }

  #show(): void {
    this.#keepDisplaced();
    this.conversationVersion.set(this.conversationVersion.value + 1);
  }

  /** Puts the other tab's conversations among the earlier ones. */
  #keepDisplaced(): void {
    const { storage } = this.#workspace.sandbox;
    const displaced = DISPLACED_KEYS.flatMap((key) => (storage.get(key) as Conversation | Conversation[] | null) ?? []);
    if (displaced.length === 0) return;
    const conversations = new Conversations(storage);
    const known = new Set(conversations.earlier.value.map(({ entries }) => JSON.stringify(entries)));
    const added = displaced.filter(({ entries }) => entries.length > 0 && !known.has(JSON.stringify(entries)));
    for (const conversation of added.reverse()) void conversations.putAside(conversation);
    for (const key of DISPLACED_KEYS) void storage.set(key, null);
    if (added.length > 0) this.#workspace.notify({ text: "The other tab's conversation is among the earlier ones." });
  }
}
