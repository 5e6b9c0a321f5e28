import type { Checkpoint, FileChange, UndoResult } from 'tabshell';
import type { Agent, AgentEvent, AgentOptions } from 'tabshell/agent';
import { isScripted } from '../common/settings.ts';
import { messageOf, State } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import { approve } from './approvals.ts';
import { type Conversation, Conversations } from './conversations.ts';
import type { DemoName } from './demos/list.ts';
import { type ChatEntry, describeKept, entriesBefore, updateTool, withEvent } from './entries.ts';
import { ModelStatus } from './model-status.ts';

/** Words and output that stream in are saved this often. Other events are saved at once. */
const SAVE_EVERY_MS = 500;
const CHANGES_KEPT = 50;
const SCRIPTED_OPTIONS = { maxLoops: 'auto', brief: false, contextLength: undefined } as const;

const noteOn = (text: string, { kept }: UndoResult<FileChange>): ChatEntry => ({
  kind: 'note',
  text: kept.length > 0 ? `${text} ${describeKept(kept)}` : text,
});

/** The conversation with the agent. The AI SDK loads with the first message. */
export class Chat {
  readonly entries = new State<readonly ChatEntry[]>([]);
  /** A turn or a rewind is under way. */
  readonly running = new State(false);
  readonly status = new ModelStatus();
  readonly conversations: Conversations;
  /** What a rewind would change, while the person is asked about it. */
  readonly rewindQuestion = new State<
    { preview: UndoResult<FileChange>; answer(confirmed: boolean): void } | undefined
  >(undefined);
  readonly #workspace: Workspace;
  /** What the agent will start from, until there is one. */
  #saved: Pick<Conversation, 'messages' | 'progress'> = {};
  #beforeRewinds: NonNullable<Conversation['beforeRewinds']> = [];
  #agent: Agent | undefined;
  #configuredFor = '';
  /** Set during a turn. */
  #controller: AbortController | undefined;
  #saveTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.conversations = new Conversations(workspace.sandbox.storage);
    const current = this.conversations.loadCurrent();
    this.#show(current);
    const last = current.isRunning && current.progress?.calls.at(-1);
    if (last && last.result === undefined) void this.#showChanges(last.id, last.author, last.checkpoint);
  }

  async send(prompt: string, demo?: DemoName): Promise<void> {
    if (this.running.value) return;
    const scripted = demo !== undefined || isScripted(this.#workspace.settings.value);
    const controller = new AbortController();
    this.#controller = controller;
    this.#beforeRewinds = [];
    this.running.set(true);
    this.entries.set([...this.entries.value, { kind: 'user', text: prompt }]);
    void this.#save();
    try {
      const agent = await this.#prepare(scripted, demo);
      this.#saveSoon();
      for await (const event of agent.run(prompt, { signal: controller.signal })) {
        this.entries.set(withEvent(this.entries.value, event, scripted));
        this.status.hear(event);
        // A server that was down has not said what its model can do, so it is asked again.
        if (event.type === 'error' && !this.status.usage.value) this.#configuredFor = '';
        await this.#react(event);
        if (['tool-call', 'tool-result', 'plan'].includes(event.type)) void this.#save();
        else this.#saveSoon();
      }
    } catch (error) {
      this.entries.set([...this.entries.value, { kind: 'error', text: messageOf(error) }]);
    }
    this.#controller = undefined;
    this.status.endTurn();
    await this.#save();
    this.running.set(false);
  }

  stop(): void {
    this.#controller?.abort();
  }

  canRewind(entry: ChatEntry): boolean {
    if (this.running.value || entry.kind !== 'tool') return false;
    // A card that an older version saved may share its id with a later card.
    const isLatest = this.entries.value.findLast((one) => one.kind === 'tool' && one.id === entry.id) === entry;
    return isLatest && (this.#agent ?? this.#saved).progress?.calls.some(({ id }) => id === entry.id) === true;
  }

  /** Says what would change, and rewinds if the person agrees. */
  rewind(id: string): Promise<void> {
    return this.#withAgent(async (agent) => {
      const preview = await agent.rewind(id, { dryRun: true });
      const isConfirmed = await new Promise<boolean>((answer) => this.rewindQuestion.set({ preview, answer }));
      this.rewindQuestion.set(undefined);
      if (!isConfirmed) return;
      const result = await agent.rewind(id);
      const { value: entries } = this.entries;
      this.#beforeRewinds = [...this.#beforeRewinds, entries];
      this.entries.set([...entriesBefore(entries, id, agent.plan), noteOn('Rewound to this point.', result)]);
    });
  }

  get canUndoRewind(): boolean {
    return !this.running.value && this.#beforeRewinds.length > 0;
  }

  undoRewind(): Promise<void> {
    return this.#withAgent(async (agent) => {
      const result = await agent.undoRewind();
      const entries = this.#beforeRewinds.at(-1) ?? [];
      this.#beforeRewinds = this.#beforeRewinds.slice(0, -1);
      this.entries.set(result.kept.length > 0 ? [...entries, noteOn('The rewind was undone.', result)] : entries);
    });
  }

  /** Puts this conversation among the earlier ones, and goes on with one of those or with an empty one. */
  async switchTo(earlier?: Conversation): Promise<void> {
    if (this.running.value) return;
    // Saves keep their order, so a reload in between finds a conversation twice rather than not at all.
    const putAside = this.entries.value.length > 0 && this.conversations.putAside(this.#conversation);
    this.#show(earlier ?? { entries: [] });
    await Promise.all([putAside, this.#save(), earlier && this.conversations.remove(earlier)]);
  }

  #show({ entries, messages, progress, beforeRewinds = [] }: Conversation): void {
    this.#agent = undefined;
    this.#saved = { messages, progress };
    this.#beforeRewinds = beforeRewinds;
    this.entries.set(entries);
    this.status.clear();
  }

  /**
   * Does work that needs the agent but no model. After a reload there may be no key, so a new agent gets a model that
   * says nothing.
   */
  async #withAgent(work: (agent: Agent) => Promise<void>): Promise<void> {
    if (this.running.value) return;
    this.running.set(true);
    try {
      if (!this.#agent) {
        const { createAgent, scriptedModel } = await import('tabshell/agent');
        const model = scriptedModel(function* () {
          yield* [];
          return '';
        });
        this.#agent = createAgent({ model, sandbox: this.#workspace.sandbox, ...this.#saved });
        this.#configuredFor = '';
      }
      await work(this.#agent);
      await this.#save();
    } finally {
      this.running.set(false);
    }
  }

  async #prepare(scripted: boolean, demo: DemoName | undefined): Promise<Agent> {
    const { sandbox, settings, embedder } = this.#workspace;
    const { provider, baseUrl, model, key: apiKey, contextLength, profile, recovery } = settings.value;
    // Configuring the agent restarts its shell, so with a real model that happens only when a setting has changed.
    const key = scripted ? '' : JSON.stringify([provider, baseUrl, model, apiKey, contextLength, profile, recovery]);
    if (this.#agent && key && key === this.#configuredFor) return this.#agent;
    const [{ createAgent }, modelOptions] = await Promise.all([
      import('tabshell/agent'),
      scripted
        ? import('./demos/play.ts')
            .then(({ demoModel }) => demoModel(this.#workspace, demo))
            .then((script) => ({ model: script, ...SCRIPTED_OPTIONS }))
        : import('./models.ts').then(({ modelOptionsOf }) =>
            modelOptionsOf(settings.value, this.status, embedder.fetch),
          ),
    ]);
    const options: Omit<AgentOptions, 'sandbox'> = {
      ...modelOptions,
      instructions: embedder.instructions,
      bash: { profile: scripted ? 'persistent' : profile },
      recovery: recovery && !scripted,
      approve: (request) => approve(this.#workspace, 'agent', request),
    };
    this.#agent ??= createAgent({ ...options, sandbox, ...this.#saved });
    this.#agent.configure(options);
    this.#configuredFor = key;
    return this.#agent;
  }

  async #react(event: AgentEvent): Promise<void> {
    const { terminal } = this.#workspace;
    if (event.type === 'command') void terminal?.echo(`agent$ ${event.command}\n`, '1;35');
    if (event.type === 'output') await terminal?.echo(event.text);
    if (event.type === 'tool-result' && event.changes.length > 0)
      await this.#showChanges(event.id, event.author, event.before, event.after);
  }

  /** Puts a call's own changes on its card, with their patches where they are few. */
  async #showChanges(id: string, author: string, before: Checkpoint, after?: Checkpoint): Promise<void> {
    const diff = async (patches: boolean): Promise<FileChange[]> => {
      // A call that was too large for the limits has left no record, and its card shows no changes.
      const all = await this.#workspace.sandbox.diff(before, after, { patches, authors: [author] }).catch(() => []);
      return all.filter(({ type, path }) => type !== 'directory' && !/\/\.git\/|^\/tmp\/tabshell\//.test(path));
    };
    const listed = await diff(false);
    const changes = listed.length <= CHANGES_KEPT ? await diff(true) : listed;
    if (changes.length > 0) this.entries.set(updateTool(this.entries.value, id, () => ({ changes })));
  }

  get #conversation(): Conversation {
    const { messages, progress } = this.#agent ?? this.#saved;
    const isRunning = this.#controller !== undefined;
    return { entries: this.entries.value, messages, progress, beforeRewinds: this.#beforeRewinds, isRunning };
  }

  #saveSoon(): void {
    this.#saveTimer ??= setTimeout(() => this.#save(), SAVE_EVERY_MS);
  }

  #save(): Promise<void> {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    return this.conversations.saveCurrent(this.#conversation);
  }
}
