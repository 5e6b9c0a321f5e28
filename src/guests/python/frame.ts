import { startInFrame } from '../platform/frame.ts';
import type { WorkerHandle } from '../platform/platform.ts';
import script from './framed.ts?script';

export const startPython = (onFailure: (cause: string) => void): WorkerHandle => startInFrame(script, onFailure);
