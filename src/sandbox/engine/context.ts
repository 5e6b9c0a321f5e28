import type { Environment } from '../../kernel/index.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { EngineEvent, EnvVariables } from '../protocol.ts';
import type { HostStreams } from './streams.ts';

/** What the engine's calls and its lasting shells share. */
export interface EngineContext {
  readonly kernel: Kernel;
  /** The variables and the directory that each call and each shell starts with. */
  readonly env: Environment;
  readonly cwd: string;
  /** The open streams, by the id of their call or of their terminal's shell. */
  readonly streams: Map<number, HostStreams>;
  emit(event: EngineEvent): void;
  /** Makes changes in the mounts' sources visible. It gives a promise only if that takes time. */
  refreshMounts(): Promise<void> | undefined;
}

export const withVariables = (env: Environment, more: EnvVariables | undefined): Environment =>
  more ? new Map([...env, ...Object.entries(more)]) : env;
