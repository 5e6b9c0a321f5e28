import type { Family } from '../../../kernel/index.ts';
import type { Kernel } from '../../../kernel/kernel.ts';
import { RUNTIME_SERVICE } from '../../protocol.ts';
import { hostFamily } from '../host-family.ts';

/**
 * Installs the programs of an attached runtime. They replace local commands of the same name until they are withdrawn.
 */
export class RuntimePrograms {
  readonly #kernel: Kernel;
  readonly #local: readonly Family[];
  #names: readonly string[] = [];

  constructor(kernel: Kernel, local: readonly Family[]) {
    this.#kernel = kernel;
    this.#local = local;
  }

  set(names: readonly string[]): void {
    const kernel = this.#kernel;
    for (const name of this.#names) {
      const family = this.#local.findLast((local) => local.names.includes(name));
      if (family) kernel.install({ names: [name], load: family.load });
      else kernel.uninstall(name);
    }
    this.#names = names;
    kernel.install(hostFamily(RUNTIME_SERVICE, names));
  }
}
