import { formatSize, LISTED_MODELS } from '../agent/tab-model/catalog.ts';
import { downloadModel, readModel } from '../agent/tab-model/store.ts';
import type { Notice, Workspace } from '../common/workspace.ts';

/** Settles when the model is stored. It is large, so the download waits for the visitor to agree. */
export async function obtainTabModel(workspace: Workspace): Promise<void> {
  const model = LISTED_MODELS.find(({ file }) => file === workspace.settings.value.model);
  if (!model || (await readModel(model.file))) return;
  const onProgress = (loaded: number, total: number): void =>
    workspace.importProgress.set({ text: `Downloading ${model.title}`, fraction: loaded / total });
  await new Promise<void>((resolve) => {
    const download = async (): Promise<void> => {
      workspace.dismiss(question);
      try {
        await downloadModel(model, { signal: new AbortController().signal, onProgress });
        resolve();
      } catch (error) {
        workspace.notify(question);
        throw error;
      } finally {
        workspace.importProgress.set(undefined);
      }
    };
    const question: Notice = {
      text: `This agent's model, ${model.title}, runs in your browser. It is downloaded once, from Hugging Face.`,
      stays: true,
      choices: [{ label: `Download ${formatSize(model.bytes)}`, choose: () => workspace.attempt(download()) }],
    };
    workspace.notify(question);
  });
}
