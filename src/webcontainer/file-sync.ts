import type { WebContainer } from '@webcontainer/api';
import type { AgreedStamps, ExchangeNotice, PathEdit, SharedEntry } from '../fs/exchange.ts';
import type { SandboxHost } from '../sandbox/host/sandbox-host.ts';
import { HelperProcess } from './helper-process.ts';
import { PackageMounts } from './packages.ts';
import { HELPERS, KEYS, packEdits, unpackEdits } from './wire.ts';

/** How long a round may take before the container counts as dead. It is less than a call's default time-out of 30 s. */
const ANSWER_SECONDS = 20;
const SLOWEST_BYTES_PER_SECOND = 2 ** 20;
const TOP_MODULES = '/workspace/node_modules';

export interface SyncListeners {
  /** Hears the names in /workspace/node_modules/.bin when they may have changed. */
  onPrograms(names: readonly string[]): void;
  onLost(cause: string): void;
}

interface Writer {
  readonly author: string | undefined;
}

function programsIn(modules: SharedEntry | undefined): string[] {
  const entries = modules?.type === 'remote' ? modules.entries : [];
  return entries.flatMap(({ path }) => /^\.bin\/([^/]+)$/.exec(path)?.[1] ?? []);
}

/** Carries edits between the engine and the container, one round at a time. */
export class FileSync {
  readonly packages: PackageMounts;
  /** Rejects once the container has been given up. */
  readonly lost: Promise<never>;
  readonly #client: WebContainer;
  readonly #host: SandboxHost;
  readonly #listeners: SyncListeners;
  /** The sandbox's stamps at the last exchange. They are kept on the host, so that they outlive a worker. */
  #agreed: AgreedStamps = new Map();
  #outgoing: readonly PathEdit[] = [];
  #incoming: readonly PathEdit[] = [];
  /** The programs that are running. Each ends with a round, so all new edits are from one of these. */
  readonly #writers = new Set<Writer>();
  #incomingAuthor: string | undefined;
  #notices: ExchangeNotice[] = [];
  /** A file that cannot be read fails in every round, but is told of once for each program. */
  readonly #failures = new Set<string>();
  #helper: HelperProcess | undefined;
  #isLost = false;
  #rejectLost = (_error: Error): void => {};
  #onFrame = (): void => {};
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(client: WebContainer, host: SandboxHost, listeners: SyncListeners) {
    this.#client = client;
    this.#host = host;
    this.packages = new PackageMounts(client, host);
    this.#listeners = listeners;
    this.lost = new Promise((_resolve, reject) => {
      this.#rejectLost = reject;
    });
    this.lost.catch(() => {});
  }

  async start(): Promise<void> {
    const ready = this.#nextFrame();
    this.#helper = await HelperProcess.start(this.#client, 'sync.cjs', [], () => this.#onFrame());
    void this.#helper.ended.then((output) => this.giveUp(`the process that copies its files ended (${output})`));
    await Promise.race([ready, this.lost]);
  }

  /** Treats the container as dead: it unmounts the packages and rejects `lost`. */
  giveUp(cause: string): void {
    if (this.#isLost) return;
    this.#isLost = true;
    this.#listeners.onLost(cause);
    void this.packages.unmountAll();
    this.#rejectLost(new Error(`WebContainer is lost: ${cause}`));
  }

  /** Settles when all that either side had written before this call is on the other. */
  sync(): Promise<void> {
    this.#next ??= this.#last.then(() => {
      this.#next = undefined;
      return this.#round();
    });
    this.#last = this.#next.catch(() => {});
    return this.#next;
  }

  /** Marks the container's edits as made by this author, until the function that this gives is called. */
  attributeEditsTo(author: string | undefined): () => void {
    const writer = { author };
    this.#writers.add(writer);
    return () => this.#writers.delete(writer);
  }

  /** Call this when a program starts, so that it too is told of the files that still cannot be copied. */
  forgetFailures(): void {
    this.#failures.clear();
  }

  /** Conflicts and failures, each given once. */
  takeNotices(): ExchangeNotice[] {
    return this.#notices.splice(0);
  }

  async #round(): Promise<void> {
    await this.#exchangeWithEngine();
    const edits = packEdits({ edits: this.#outgoing, notices: [] });
    const seconds = Math.round(ANSWER_SECONDS + edits.length / SLOWEST_BYTES_PER_SECOND);
    const deadline = setTimeout(() => this.giveUp(`it has not answered for ${seconds} s`), seconds * 1000);
    await Promise.race([this.#exchangeWithContainer(edits), this.lost]).finally(() => clearTimeout(deadline));
    if (this.#incoming.length > 0) await this.#exchangeWithEngine();
  }

  /** Should the worker be replaced meanwhile, the container's edits stay for the next round. */
  async #exchangeWithEngine(): Promise<void> {
    const { edits, notices, agreed } = await this.#host.ask(
      'exchangeFiles',
      this.#agreed,
      await this.packages.follow(this.#incoming),
      this.#incomingAuthor,
    );
    const top = [...edits, ...this.#incoming].findLast(({ path }) => path === TOP_MODULES);
    if (top) this.#listeners.onPrograms(programsIn(top.entry));
    this.#agreed = agreed;
    this.#incoming = [];
    this.#outgoing = [...this.#outgoing, ...edits];
    this.#note(notices);
  }

  async #exchangeWithContainer(outgoing: Uint8Array): Promise<void> {
    const { fs } = this.#client;
    await this.packages.passOnRemovals();
    await fs.writeFile(`${HELPERS}/edits`, outgoing);
    const done = this.#nextFrame();
    this.#helper?.press(KEYS.exchange);
    await done;
    const { edits, notices } = unpackEdits(await fs.readFile(`${HELPERS}/edits`));
    this.#outgoing = [];
    this.#incoming = edits;
    // The container does not say which program wrote. Edits that could be from two authors are put down to nobody.
    const authors = new Set([...this.#writers].map(({ author }) => author));
    this.#incomingAuthor = authors.size === 1 ? [...authors][0] : undefined;
    this.#note(notices);
  }

  #note(notices: readonly ExchangeNotice[]): void {
    for (const notice of notices) {
      if (!notice.failed || !this.#failures.has(notice.message)) this.#notices.push(notice);
      if (notice.failed) this.#failures.add(notice.message);
    }
  }

  #nextFrame(): Promise<void> {
    return new Promise((resolve) => {
      this.#onFrame = resolve;
    });
  }
}
