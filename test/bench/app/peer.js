const TIME_OUT_MS = 20_000;

export const underWorkspace = (files) =>
  Object.fromEntries(Object.entries({ '.keep': '', ...files }).map(([path, text]) => [`/workspace/${path}`, text]));

/** In a worker: serves a peer's `open` to `inWorker`. */
export function serve(open, port = self) {
  let shell;
  port.onmessage = async ({ data: { files, script } }) => {
    if (files) shell = await open(files);
    port.postMessage(files ? '' : await shell.run(script).catch(String));
  };
}

/** An `open` that runs a peer in a worker, as tabshell runs. Once a script has timed out, no other gets a result. */
export const inWorker = (start) => async (files) => {
  const worker = start();
  let hasTimedOut = false;
  const ask = (request) =>
    new Promise((resolve) => {
      const timer = setTimeout(
        () => {
          hasTimedOut = true;
          resolve('It timed out.');
        },
        hasTimedOut ? 0 : TIME_OUT_MS,
      );
      const answer = (text) => {
        clearTimeout(timer);
        resolve(text);
      };
      worker.onmessage = ({ data }) => answer(data);
      worker.onerror = ({ message }) => answer(message);
      worker.postMessage(request);
    });
  await ask({ files });
  return { run: (script) => ask({ script }), close: () => worker.terminate() };
};
