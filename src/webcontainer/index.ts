export {
  attachWebContainer,
  type WebContainerEvents,
  type WebContainerOptions,
  type WebContainerRuntime,
  type WebContainerState,
} from './runtime.ts';
