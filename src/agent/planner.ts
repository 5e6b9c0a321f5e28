import type { AnyTool } from '../tools/index.ts';
import { defineTextTool } from '../tools/tool.ts';
import type { AgentEvent, Subtask } from './events.ts';

export const PLANNING_INSTRUCTIONS = `Work through a plan. Call create_plan first, and subtask_done as you finish each subtask.
Call respond_to_user when you need the user's answer, and complete_task when all is done.`;

export const NUDGE = 'The plan has open subtasks. Go on with the next, or call respond_to_user or complete_task.';

/** The plan of an agent with `maxLoops: 'auto'`, and the tools through which the model keeps it. */
export class Planner {
  subtasks: readonly Subtask[] = [];
  /** A tool has ended the turn. */
  isOver = false;
  emit: (event: AgentEvent) => void = () => {};

  get hasOpenWork(): boolean {
    return this.subtasks.some(({ done }) => !done);
  }

  readonly tools: readonly AnyTool[] = [
    defineTextTool<{ subtasks: string[] }>({
      name: 'create_plan',
      description: 'Split the task into subtasks. A new plan replaces the old.',
      fields: { subtasks: { type: 'strings', description: 'One short sentence for each, in order.' } },
      run: async ({ subtasks }) => this.#update(subtasks.map((title) => ({ title, done: false }))),
    }),
    defineTextTool<{ number: number }>({
      name: 'subtask_done',
      description: 'Mark a subtask of the plan as done.',
      fields: { number: { type: 'integer', above: 0, description: 'Its number, counted from 1.' } },
      run: async ({ number }) => {
        if (number > this.subtasks.length)
          throw new Error(`"number" is too high: the plan has ${this.subtasks.length} subtasks.`);
        return this.#update(this.subtasks.with(number - 1, { ...this.subtasks[number - 1], done: true }));
      },
    }),
    defineTextTool<{ message: string }>({
      name: 'respond_to_user',
      description: 'Ask the user something, or answer a simple question, and wait for their reply.',
      fields: { message: { type: 'string', description: 'What to say, in Markdown.' } },
      run: async ({ message }) => this.#endTurn(message, 'The user has your message.'),
    }),
    defineTextTool<{ summary: string }>({
      name: 'complete_task',
      description: 'Finish the task.',
      fields: { summary: { type: 'string', description: 'What was done and found, in Markdown.' } },
      run: async ({ summary }) => this.#endTurn(summary, 'The task is complete.'),
    }),
  ];

  #update(subtasks: readonly Subtask[]): { output: string } {
    this.subtasks = subtasks;
    this.emit({ type: 'plan', subtasks });
    return {
      output:
        subtasks.map(({ title, done }, i) => `${i + 1}. [${done ? 'x' : ' '}] ${title}`).join('\n') ||
        'The plan is empty.',
    };
  }

  #endTurn(text: string, output: string): { output: string } {
    this.isOver = true;
    if (text) this.emit({ type: 'text', text });
    return { output };
  }
}
