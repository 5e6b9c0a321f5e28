import type { Agent, AgentEvent, AgentOptions } from 'tabshell/agent';
import type { ApprovalRequest } from 'tabshell/tools';
import { isScripted } from '../common/settings.ts';
import { messageOf, State } from '../common/state.ts';
import type { Workspace } from '../common/workspace.ts';
import type { DemoName } from './demos/list.ts';
import { type Entry, updateTool, withEvent } from './entries.ts';
import { ModelStatus } from './model-status.ts';

const STORAGE_KEY = 'conversation';
const CHANGES_KEPT = 50;
const SCRIPTED_OPTIONS = { maxLoops: 'auto', brief: false, contextLength: undefined } as const;

interface Saved {
  readonly entries: readonly Entry[];
  readonly messages: AgentOptions['messages'];
}

/** The conversation with the agent. The AI SDK loads with the first message. */
export class Chat {
  readonly entries: State<readonly Entry[]>;
  readonly running = new State(false);
  readonly status = new ModelStatus();
  /** The command that waits for the person's answer. */
  readonly approval = new State<{ readonly command: string; answer(allowed: boolean): void } | undefined>(undefined);
  readonly #workspace: Workspace;
  #savedMessages: Saved['messages'];
  #agent: Agent | undefined;
  #configuredFor = '';
  #controller: AbortController | undefined;

  constructor(workspace: Workspace) {
    const saved = workspace.sandbox.storage.get(STORAGE_KEY) as Saved | undefined;
    this.#workspace = workspace;
    this.entries = new State(saved?.entries ?? []);
    this.#savedMessages = saved?.messages;
  }

  async send(prompt: string, demo?: DemoName): Promise<void> {
    if (this.running.value) return;
    const scripted = demo !== undefined || isScripted(this.#workspace.settings.value);
    const controller = new AbortController();
    this.#controller = controller;
    this.running.set(true);
    this.entries.set([...this.entries.value, { kind: 'user', text: prompt }]);
    try {
      const agent = await this.#prepare(scripted, demo);
      for await (const event of agent.run(prompt, { signal: controller.signal })) {
        this.entries.set(withEvent(this.entries.value, event, scripted));
        this.status.hear(event);
        await this.#react(event);
      }
    } catch (error) {
      this.entries.set([...this.entries.value, { kind: 'error', text: messageOf(error) }]);
    }
    await this.#save();
    this.running.set(false);
  }

  stop(): void {
    this.#controller?.abort();
  }

  canRewind(id: string): boolean {
    return !this.running.value && this.#agent?.canRewind(id) === true;
  }

  async rewind(id: string): Promise<void> {
    await this.#agent?.rewind(id);
    const { value: entries } = this.entries;
    const kept = entries.slice(
      0,
      entries.findLastIndex((entry) => entry.kind === 'tool' && entry.id === id),
    );
    const subtasks = this.#agent?.plan ?? [];
    const plan = kept.findLastIndex(({ kind }) => kind === 'plan');
    const note = { kind: 'note', text: 'The files and the conversation are back at this point.' } as const;
    this.entries.set([
      ...(plan >= 0 && subtasks.length > 0 ? kept.with(plan, { kind: 'plan', subtasks }) : kept),
      note,
    ]);
    await this.#save();
  }

  async clear(): Promise<void> {
    this.#agent = undefined;
    this.#savedMessages = undefined;
    this.entries.set([]);
    this.status.clear();
    await this.#save();
  }

  async #prepare(scripted: boolean, demo: DemoName | undefined): Promise<Agent> {
    const { sandbox, settings } = this.#workspace;
    const { profile, recovery } = settings.value;
    const { theme: _theme, network: _network, approval: _approval, ...modelSettings } = settings.value;
    // New options mean a new shell, so a real model keeps its own while the settings stay.
    const key = scripted ? '' : JSON.stringify(modelSettings);
    if (this.#agent && key && key === this.#configuredFor) return this.#agent;
    const [{ createAgent }, modelOptions] = await Promise.all([
      import('tabshell/agent'),
      scripted
        ? import('./demos/play.ts')
            .then(({ demoModel }) => demoModel(sandbox, demo))
            .then((model) => ({ model, ...SCRIPTED_OPTIONS }))
        : import('./models.ts').then(({ modelOptionsOf }) => modelOptionsOf(settings.value, this.status)),
    ]);
    const bash = {
      profile: scripted ? 'persistent' : profile,
      approve: (request: ApprovalRequest) => this.#approve(request),
    } as const;
    const options = { ...modelOptions, bash, recovery: recovery && !scripted };
    this.#agent ??= createAgent({ ...options, sandbox, messages: this.#savedMessages });
    this.#agent.configure(options);
    this.#configuredFor = key;
    return this.#agent;
  }

  #approve({ command, signal }: ApprovalRequest): boolean | Promise<boolean> {
    if (!this.#workspace.settings.value.approval) return true;
    return new Promise((resolve) => {
      const refuse = (): void => answer(false);
      const answer = (allowed: boolean): void => {
        signal?.removeEventListener('abort', refuse);
        this.approval.set(undefined);
        resolve(allowed);
      };
      this.approval.set({ command, answer });
      signal?.addEventListener('abort', refuse);
      if (signal?.aborted) refuse();
    });
  }

  async #react(event: AgentEvent): Promise<void> {
    const { terminal, sandbox } = this.#workspace;
    if (event.type === 'command') void terminal?.echo(`agent$ ${event.command}\n`, '1;35');
    if (event.type === 'output') await terminal?.echo(event.text);
    if (event.type !== 'tool-result' || event.changes.length === 0) return;
    const changed = new Set(
      event.changes
        .filter(({ type, path }) => type !== 'directory' && !path.includes('/.git/'))
        .map(({ path }) => path),
    );
    const all =
      changed.size <= CHANGES_KEPT
        ? await sandbox.diff(event.before, event.after).catch(() => event.changes)
        : event.changes;
    const changes = all.filter(({ path }) => changed.has(path));
    this.entries.set(updateTool(this.entries.value, event.id, () => ({ changes })));
  }

  #save(): Promise<void> {
    const saved: Saved = { entries: this.entries.value, messages: this.#agent?.messages ?? this.#savedMessages };
    return this.#workspace.sandbox.storage.set(STORAGE_KEY, saved);
  }
}
