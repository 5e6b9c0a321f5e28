import { type AgentOptions, scriptedModel } from 'tabshell/agent';
import type { Workspace } from '../../common/workspace.ts';
import { freeName } from '../../files/import.ts';
import { dashboard } from './dashboard.ts';
import { type Demo, OffScript, run, type Stage, type Steps } from './demo.ts';
import type { DemoName } from './list.ts';
import { logs } from './logs.ts';
import { slugify } from './slugify.ts';
import { transcripts } from './transcripts.ts';

const SCRIPTS: Record<DemoName, Demo> = { logs, slugify, transcripts, dashboard };
const WORD_DELAY_MS = 25;

/** What a script can do with a question that it cannot read. */
function* survey(): Steps<string> {
  const largest = yield* run("find /workspace -type f -not -path '*/.git/*' -printf '%s\\t%P\\n' | sort -rn | head -5");
  const files = largest
    ? `Your largest files, in bytes:\n\n${largest.replace(/^/gm, '    ')}`
    : 'Your workspace is empty.';
  return `No model is connected, so this is a script, and it cannot read your question. ${files}\n\nConnect a model in **Settings**, or start a new conversation to watch a demo.`;
}

function* play({ plan, steps }: Demo, folder: string, stage: Stage): Steps<string> {
  yield { tool: 'create_plan', input: { subtasks: plan } };
  return yield* steps(folder, stage);
}

/** Puts a demo's files into a new folder, and gives the model that plays it. */
export async function demoModel(
  { sandbox, preview }: Workspace,
  name: DemoName | undefined,
): Promise<AgentOptions['model']> {
  const demo = name && SCRIPTS[name];
  const folder = name ? await freeName(sandbox, name) : '';
  await sandbox.fs.writeFiles(
    Object.entries(demo?.files() ?? {}).map(([path, content]) => ({ path: `${folder}/${path}`, content })),
  );
  const setup = demo?.setup && (await sandbox.exec(demo.setup, { cwd: folder }));
  if (setup && setup.exitCode !== 0) throw new Error(`The demo could not be set up: ${setup.output}`);
  let port = 8000;
  while (preview.ports.value.includes(port)) port++;
  function* script(): Steps<string> {
    let answer: string;
    try {
      answer = yield* demo ? play(demo, folder, { preview, port }) : survey();
    } catch (error) {
      if (!(error instanceof OffScript)) throw error;
      answer = error.message;
    }
    yield { text: answer, tool: 'complete_task', input: { summary: '' } };
    return '';
  }
  return scriptedModel(script, { delayMs: WORD_DELAY_MS });
}
