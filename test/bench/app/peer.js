export const underWorkspace = (files) =>
  Object.fromEntries(Object.entries({ '.keep': '', ...files }).map(([path, text]) => [`/workspace/${path}`, text]));

/** In a worker: serves a peer's `open` to `inWorker`. */
export function serve(open) {
  let shell;
  self.onmessage = async ({ data: { files, script } }) => {
    if (files) shell = await open(files);
    postMessage(files ? '' : await shell.run(script).catch(String));
  };
}

/** An `open` that runs a peer in a worker, as tabshell runs. */
export const inWorker = (start) => async (files) => {
  const worker = start();
  const ask = (request) =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => resolve(message);
      worker.postMessage(request);
    });
  await ask({ files });
  return { run: (script) => ask({ script }), close: () => worker.terminate() };
};
