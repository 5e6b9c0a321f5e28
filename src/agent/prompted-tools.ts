// Tool calls for a model whose chat template has none. llama.cpp leaves the tools out for such a model, and says nothing.
import {
  generateId,
  type JSONSchema7,
  type LanguageModel,
  type LanguageModelMiddleware,
  parsePartialJson,
  wrapLanguageModel,
} from 'ai';

type WrapStream = NonNullable<LanguageModelMiddleware['wrapStream']>;
type Request = Parameters<WrapStream>[0]['params'];
type Message = Request['prompt'][number];
type Part = Awaited<ReturnType<WrapStream>>['stream'] extends ReadableStream<infer Item> ? Item : never;

/** What the model writes. Its answer to the person is a call too, so that one JSON schema covers every reply. */
interface WrittenCall {
  readonly name?: string;
  readonly arguments?: { readonly text?: string };
}

const objectWith = (properties: Record<string, JSONSchema7>): JSONSchema7 => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

const ANSWER = {
  name: 'answer',
  description: 'Tell the user the result.',
  inputSchema: objectWith({ text: { type: 'string' } }),
};

const writeCall = (name: string, input: unknown): string => JSON.stringify({ name, arguments: input });

function asText(message: Message): Message[] {
  if (message.role === 'tool') {
    const results = message.content.flatMap((part) => (part.type === 'tool-result' ? [part] : []));
    const texts = results.map(({ toolName, output }) => {
      const text = output.type === 'text' ? output.value : '(an image or other content that you cannot read)';
      return `Result of ${toolName}:\n${text}`;
    });
    return [{ role: 'user', content: [{ type: 'text', text: texts.join('\n') }] }];
  }
  if (message.role !== 'assistant') return message.role === 'user' ? [message] : [];
  const calls = message.content.flatMap((part) =>
    part.type === 'tool-call' ? writeCall(part.toolName, part.input) : [],
  );
  const said = message.content.map((part) => (part.type === 'text' ? part.text : '')).join('');
  return [
    {
      role: 'assistant',
      content: [{ type: 'text', text: calls.join('\n') || writeCall(ANSWER.name, { text: said }) }],
    },
  ];
}

function withToolsInPrompt(request: Request): Request {
  const tools = (request.tools ?? []).filter((tool) => tool.type === 'function');
  const lines = [...tools, ANSWER].map(({ name, description, inputSchema }) => {
    const fields = Object.keys(inputSchema.properties ?? {}).map((field) => [field, '...']);
    return `${writeCall(name, Object.fromEntries(fields))} ${description}`;
  });
  const instructions = request.prompt.flatMap((message) => (message.role === 'system' ? message.content : []));
  const system = [...instructions, 'Reply with one of these calls:', ...lines].join('\n');
  const conversation = request.prompt.flatMap(asText);
  // A small model would make up an answer, so it may answer only after it has seen a tool's result.
  const mayAnswer = tools.length === 0 || request.prompt.some(({ role }) => role === 'tool');
  // A model that has repeated a call and got the same result would never stop, so it must answer.
  const isStuck =
    request.prompt.at(-1)?.role === 'tool' &&
    JSON.stringify(conversation.slice(-2)) === JSON.stringify(conversation.slice(-4, -2));
  const choices = [...(mayAnswer ? [ANSWER] : []), ...(isStuck ? [] : tools)].map(({ name, inputSchema }) =>
    objectWith({ name: { const: name }, arguments: inputSchema }),
  );
  return {
    ...request,
    prompt: [{ role: 'system', content: system }, ...conversation],
    tools: undefined,
    toolChoice: undefined,
    responseFormat: { type: 'json', schema: { anyOf: choices } },
  };
}

/** Turns the JSON that the model writes into a tool call, or into text that streams. */
function readCalls(): TransformStream<Part, Part> {
  const id = generateId();
  let json = '';
  let call: WrittenCall = {};
  let shown = '';
  return new TransformStream({
    async transform(part, controller) {
      const show = (text: string): void => {
        if (text.length <= shown.length) return;
        if (!shown) controller.enqueue({ type: 'text-start', id });
        controller.enqueue({ type: 'text-delta', id, delta: text.slice(shown.length) });
        shown = text;
      };
      if (part.type === 'text-start' || part.type === 'text-end') return;
      if (part.type === 'text-delta') {
        json += part.delta;
        call = Object((await parsePartialJson(json)).value ?? call);
        return show(call.name === ANSWER.name ? String(call.arguments?.text ?? '') : '');
      }
      if (part.type !== 'finish') return controller.enqueue(part);

      // A server that ignores the schema lets the model write plain text.
      if (!call.name) show(json);
      if (shown) controller.enqueue({ type: 'text-end', id });
      if (call.name && call.name !== ANSWER.name) {
        // Half a command must never run, so a call that is not whole keeps its broken input.
        const isWhole = (await parsePartialJson(json)).state === 'successful-parse';
        const input = isWhole ? JSON.stringify(call.arguments ?? {}) : json;
        controller.enqueue({ type: 'tool-call', toolCallId: id, toolName: call.name, input });
      }
      controller.enqueue(part);
    },
  });
}

/** Describes the tools in the prompt, and holds the reply to a JSON schema. The provider must support such schemas. */
export function withPromptedTools(model: Exclude<LanguageModel, string>): LanguageModel {
  return wrapLanguageModel({
    model,
    middleware: {
      transformParams: async ({ params }) => withToolsInPrompt(params),
      wrapGenerate: () => Promise.reject(new Error('A model with prompted tools only streams.')),
      async wrapStream({ doStream }) {
        const result = await doStream();
        return { ...result, stream: result.stream.pipeThrough(readCalls()) };
      },
    },
  });
}
