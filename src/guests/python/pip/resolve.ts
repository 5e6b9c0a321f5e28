import { CommandError, type Process, type Task } from '../../../kernel/index.ts';
import type { Distribution, Installed } from './distribution.ts';
import type { Requirement } from './requirements.ts';
import { listOffers, loadWheel, type Offer } from './sources.ts';
import { compareVersions, isPrerelease, satisfies } from './versions.ts';
import type { Wheel } from './wheel.ts';

export interface Wishes {
  readonly requirements: readonly Requirement[];
  /** Wheels that were named by their path or URL. */
  readonly wheels: ReadonlyMap<string, Wheel>;
  /** What may be kept where it fits. */
  readonly installed: ReadonlyMap<string, Installed>;
  readonly indexes: readonly string[];
  /** Folders or pages with wheels. */
  readonly links: readonly string[];
  readonly upgrade: boolean;
  readonly prereleases: boolean;
  readonly withDependencies: boolean;
}

/** Picks the newest versions that fit. Where a later requirement rules out a pick, it starts again with that in mind. */
export class Resolver {
  readonly #proc: Process;
  readonly #wishes: Wishes;
  readonly #offers = new Map<string, Offer[]>();
  readonly #loaded = new Map<string, Wheel>();

  constructor(proc: Process, wishes: Wishes) {
    this.#proc = proc;
    this.#wishes = wishes;
  }

  *resolve(): Task<Distribution[]> {
    const { requirements, withDependencies } = this.#wishes;
    const known = [...requirements];
    for (;;) {
      const picks = new Map<string, Distribution>();
      const expanded = new Set<string>();
      const queue = [...requirements];
      let conflict: Requirement | undefined;
      for (const requirement of queue) {
        const { name, extras, specifiers } = requirement;
        const pick =
          picks.get(name) ?? (yield* this.#pick(name, [requirement, ...known.filter((other) => other.name === name)]));
        picks.set(name, pick);
        conflict = satisfies(pick.version, specifiers) ? undefined : requirement;
        if (conflict) break;
        if (withDependencies && !expanded.has(`${name}[${extras}]`)) queue.push(...pick.dependencies(extras));
        expanded.add(`${name}[${extras}]`);
      }
      if (!conflict) return [...picks.values()];
      known.push(conflict);
    }
  }

  *#pick(name: string, requirements: readonly Requirement[]): Task<Distribution> {
    const { wheels, installed, upgrade, prereleases } = this.#wishes;
    const fits = ({ version }: { version: string }): boolean =>
      requirements.every(({ specifiers }) => satisfies(version, specifiers));
    const wanted = [...new Set(requirements.map(({ text }) => text))].join(' and ');
    const given = wheels.get(name);
    if (given && !fits(given)) throw new CommandError(`Cannot install ${given.label}, because ${wanted} is required`);
    if (given) return given;
    const present = [installed.get(name)].find((found) => found && fits(found));
    if (present && !(upgrade && this.#wishes.requirements.some((asked) => asked.name === name))) return present;

    const all = yield* this.#offersOf(name);
    const isPinned = requirements.some(({ specifiers }) => /==[^*]+$/.test(specifiers));
    const fitting = all.filter((offer) => fits(offer) && (isPinned || !offer.yanked));
    const usable = fitting.filter(({ isPure }) => isPure);
    const best = usable.find(({ version }) => prereleases || !isPrerelease(version)) ?? usable.at(0);
    if (present && (!best || compareVersions(best.version, present.version) <= 0)) return present;
    if (!best) {
      const versions = [...new Set(all.map(({ version }) => version))].reverse().join(', ') || 'none';
      const reason =
        fitting.length > 0
          ? 'it has compiled code, and only pure-Python wheels run here'
          : `wheels exist for versions: ${versions}`;
      throw new CommandError(`No matching distribution found for ${wanted} (${reason})`);
    }
    const wheel = this.#loaded.get(best.location) ?? (yield* loadWheel(this.#proc, best.location));
    if (wheel.name !== name || !fits(wheel))
      throw new CommandError(`${best.location} holds ${wheel.label}, which is not what its name says`);
    this.#loaded.set(best.location, wheel);
    return wheel;
  }

  /** Newest first. */
  *#offersOf(name: string): Task<Offer[]> {
    const { indexes, links } = this.#wishes;
    let offers = this.#offers.get(name);
    if (offers) return offers;
    offers = [];
    for (const place of [...links, ...indexes.map((index) => `${index.replace(/\/$/, '')}/${name}/`)]) {
      offers.push(...(yield* listOffers(this.#proc, place)).filter((offer) => offer.name === name));
    }
    this.#offers.set(
      name,
      offers.sort((a, b) => compareVersions(b.version, a.version)),
    );
    return offers;
  }
}
