import { ChangeTracker, isEmptyChangeSet } from '../../fs/change-set.ts';
import { ChangePacker, type CommonTree } from '../../fs/wire.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { MountNews } from '../mounts/mount-table.ts';
import type { EngineEvent } from '../protocol.ts';

/** How soon the host hears of a change while a call is running. A call's end sends the rest at once. */
const SEND_DELAY_MS = 200;

/** Keeps the host's replica up to date. Each change set that it sends holds the changes of one author. */
export class ChangeSender {
  readonly tracker: ChangeTracker;
  readonly packer: ChangePacker;
  readonly #kernel: Kernel;
  readonly #emit: (event: EngineEvent) => void;
  readonly #takeMountNews: () => MountNews | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `common` is the tree that the replica already holds. */
  constructor(
    kernel: Kernel,
    common: CommonTree | undefined,
    emit: (event: EngineEvent) => void,
    takeMountNews: () => MountNews | undefined,
  ) {
    this.#kernel = kernel;
    this.#emit = emit;
    this.#takeMountNews = takeMountNews;
    // A worker copies the chunks anyway when it flattens a change set.
    this.packer = new ChangePacker(common, false);
    this.tracker = new ChangeTracker(kernel.tree, common?.set.changed, true);
    kernel.tree.observers.add(() => {
      this.#timer ??= setTimeout(() => this.send(), SEND_DELAY_MS);
    });
    kernel.beforeAuthorChange = () => this.send();
  }

  /** Sends what has changed since the last change set, if anything has. */
  send(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const news = this.#takeMountNews();
    if (this.tracker.size === 0 && !news) return;
    const own = this.tracker.take();
    const { author } = this.#kernel;
    if (news) {
      // The mounts' news and the changes go as one set, so that a store never holds only half of them.
      const { changed, removed } = news.baseline;
      const changes = this.packer.pack({
        changed: [...changed, ...own.changed],
        removed: [...removed, ...own.removed],
      });
      this.#emit({ type: 'changes', changes, author, baseline: [changed.length, removed.length], claims: news.claims });
    } else if (!isEmptyChangeSet(own)) this.#emit({ type: 'changes', changes: this.packer.pack(own), author });
  }
}
