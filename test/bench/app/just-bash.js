import { Bash } from 'just-bash';
import { underWorkspace } from './peer.js';

const LIFTED =
  'CommandCount LoopIterations AwkIterations SedIterations JqIterations WorkUnits TraversalWork GlobOperations OutputSize StringLength ArrayElements';
const executionLimits = Object.fromEntries(LIFTED.split(' ').map((name) => [`max${name}`, 1e9]));

export async function open(files) {
  const bash = new Bash({ files: underWorkspace(files), cwd: '/workspace', executionLimits });
  return { run: async (script) => (await bash.exec(script)).stdout, close() {} };
}
