import type { AnyTool } from '../tools/index.ts';
import { defineTextTool } from '../tools/tool.ts';
import type { Subtask } from './events.ts';
import { NOTICE } from './prompt.ts';

const GUIDANCE = {
  create_plan: 'For a task of several steps, call create_plan first.',
  subtask_done: 'Call subtask_done as you finish each subtask.',
  respond_to_user: "Call respond_to_user when you need the user's answer.",
  complete_task: 'Call complete_task when all is done.',
};
const NEWEST_FIRST =
  "Follow the user's newest message. Go back to a plan or task that was left unfinished only when the user asks for that.";
const NUDGE = `${NOTICE}The plan has open subtasks. Go on with the next. If you cannot, or need the user, say so in one sentence.`;

/** What to tell a model that is offered these tools. */
export function planningInstructions(tools: readonly AnyTool[]): string {
  const offered = Object.entries(GUIDANCE).filter(([name]) => tools.some((tool) => tool.name === name));
  return offered.length > 0 ? `${offered.map(([, text]) => text).join(' ')}\n${NEWEST_FIRST}` : '';
}

interface TurnListener {
  onPlan(subtasks: readonly Subtask[]): void;
  onLastWords(text: string): void;
}

/** An agent's plan, and the tools through which the model keeps it. */
export class Planner {
  subtasks: readonly Subtask[] = [];
  /** A tool has ended the turn. */
  isOver = false;
  #listener: TurnListener | undefined;
  /** The model has worked on the plan in this turn, and has not been nudged since. */
  #mayNudge = false;

  startTurn(listener: TurnListener): void {
    this.#listener = listener;
    this.isOver = false;
    this.#mayNudge = false;
  }

  /**
   * Gives a reminder for a model that stops in the middle of its plan. There is none for a plan from an earlier turn.
   */
  nudge(): string | undefined {
    const isDue = this.#mayNudge && this.subtasks.some(({ done }) => !done);
    this.#mayNudge = false;
    return isDue ? NUDGE : undefined;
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
    this.#mayNudge = true;
    this.#listener?.onPlan(subtasks);
    return {
      output:
        subtasks.map(({ title, done }, i) => `${i + 1}. [${done ? 'x' : ' '}] ${title}`).join('\n') ||
        'The plan is empty.',
    };
  }

  #endTurn(text: string, output: string): { output: string } {
    this.isOver = true;
    this.#listener?.onLastWords(text);
    return { output };
  }
}
