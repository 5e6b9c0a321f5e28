// Makes the tools that an agent's options ask for.
import { check } from '../sandbox/host/arguments.ts';
import type { Approve } from '../tools/approval.ts';
import { type BashToolOptions, createBashTool } from '../tools/bash/create.ts';
import type { BashRunner } from '../tools/bash/runner.ts';
import { createContextTool } from '../tools/context.ts';
import { createFileTools } from '../tools/files/index.ts';
import type { AnyTool } from '../tools/tool.ts';
import type { AgentOptions } from './agent-options.ts';
import { briefTools } from './brief.ts';
import { MODEL_OPTIONS } from './model-options.ts';
import { withRecovery } from './recovery.ts';

export interface Toolbox {
  readonly tools: readonly AnyTool[];
  /** What runs the commands of `bash`. */
  readonly runner: BashRunner;
}

const STRICT_NAME = 'run_bash';

function createBash(options: AgentOptions, bashOptions: BashToolOptions): ReturnType<typeof createBashTool> {
  const { sandbox, recovery, contextLength, approve } = options;
  const plain = createBashTool(sandbox, { contextLength, approve, ...bashOptions });
  if (!recovery) return plain as ReturnType<typeof createBashTool>;
  const own = recovery === true ? {} : recovery;
  const inherited = own.model ? [] : MODEL_OPTIONS.map((name) => [name, options[name]]);
  return withRecovery(plain, { ...Object.fromEntries(inherited), ...own }) as ReturnType<typeof createBashTool>;
}

/** A tool of the host's own cannot say what it will change, so the person is shown its input. */
function askingFirst(tool: AnyTool, approve: Approve | undefined, cwd: string): AnyTool {
  if (!approve || tool.readOnly) return tool;
  const execute: AnyTool['execute'] = async (input, options) => {
    const command = `${tool.name} ${JSON.stringify(input)}`;
    if (await approve({ tool: tool.name, command, cwd, reasons: [], signal: options?.abortSignal }))
      return tool.execute(input, options);
    throw new Error('The user did not approve this call.');
  };
  return {
    name: tool.name,
    get description() {
      return tool.description;
    },
    inputSchema: tool.inputSchema,
    execute,
    toModelOutput: (result) => tool.toModelOutput(result),
  };
}

export function createToolbox(options: AgentOptions, planTools: readonly AnyTool[]): Toolbox {
  const { sandbox, selectedTools, bash: bashOptions = {}, recovery, brief, maxLoops, tools: custom = [] } = options;
  const approve = options.approve ?? bashOptions.approve;
  const bash = createBash(options, bashOptions);
  const strict =
    bash.name === STRICT_NAME ? bash : createBash(options, { ...bashOptions, profile: 'strict', name: STRICT_NAME });
  const others: AnyTool[] = [
    ...Object.values(createFileTools(sandbox, { approve })),
    createContextTool(sandbox, { path: typeof recovery === 'object' ? recovery.contextPath : undefined, approve }),
  ];
  const byName = new Map<string, AnyTool>([
    ['bash', bash],
    ...[bash, strict, ...others, ...planTools].map((tool) => [tool.name, tool] as const),
  ]);
  const find = (name: string): AnyTool => {
    const tool = byName.get(name);
    check(tool !== undefined, `selectedTools: "${name}"`, `one of ${[...byName.keys()].join(', ')}`);
    return tool;
  };
  const selected = selectedTools?.map(find) ?? (brief ? [bash] : [bash, ...others]);
  const chosen = [...new Set([...selected, ...(maxLoops === 'auto' ? planTools : [])])];
  return {
    tools: [
      ...(brief ? briefTools(briefTools(chosen, bash), strict) : chosen),
      ...custom.map((tool) => askingFirst(tool, options.approve, sandbox.cwd)),
    ],
    runner: bash.parts.runner,
  };
}
