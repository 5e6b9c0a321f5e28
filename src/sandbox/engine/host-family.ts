import type { Family } from '../../kernel/index.ts';

/** The commands that one service of the host runs. */
export const hostFamily = (service: string, names: readonly string[]): Family => ({
  names,
  load: async () => (await import('./host-programs.ts')).hostCommands(service, names),
});
