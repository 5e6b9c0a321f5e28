// node on the browser's own engine. This is the script of a sandboxed frame's worker.
import { serveFramedGuest } from '../worker/framed.ts';
import { BrowserEngine } from './worker/browser-engine.ts';

serveFramedGuest(async () => {
  const engine = new BrowserEngine();
  return { callsFromJavaScript: true, run: (proc) => engine.run(proc) };
});
