// Rules that providers document, as wrappers around a stand-in's `answer`.
import { createHash } from 'node:crypto';

const badRequest = (message, more) => ({ status: 400, error: { type: 'invalid_request_error', message, ...more } });

const hashOf = (...parts) =>
  createHash('sha256')
    .update(JSON.stringify(parts, (key, value) => (key === 'cache_control' ? undefined : value)))
    .digest('hex');

/** Claude signs each thinking block with the system prompt, the tools and the messages before it. */
export const bindsThinking = (answer) => (request) => {
  const { system, tools, messages } = request.body;
  const isStale = ({ content }, index) =>
    content.some(
      ({ type, signature }) => type === 'thinking' && signature !== hashOf(system, tools, messages.slice(0, index)),
    );
  if (messages.some(isStale))
    return badRequest('Invalid `signature` in `thinking` block. The block is bound to a different conversation.');
  return { signature: hashOf(system, tools, messages), ...answer(request) };
};

/** Claude caches a request up to each block that has `cache_control`, and allows four of those. */
export function cachesMarkedPrefixes(answer) {
  const cache = new Set();
  return (request) => {
    const { system, tools, messages } = request.body;
    const blocks = [...tools, ...system, ...messages.flatMap(({ content }) => content)];
    if (blocks.filter((block) => block.cache_control).length > 4)
      return badRequest('A maximum of 4 blocks with cache_control may be provided.');
    const prefixes = blocks.map((_, index) => hashOf(blocks.slice(0, index + 1)));
    const cached = blocks.slice(0, prefixes.findLastIndex((prefix) => cache.has(prefix)) + 1);
    for (const [index, block] of blocks.entries()) if (block.cache_control) cache.add(prefixes[index]);
    return { cachedTokens: Math.floor((JSON.stringify(cached).length - 2) / 4), ...answer(request) };
  };
}

/** Gemini, behind OpenRouter, needs the `reasoning_details` of each tool call back. */
export const needsThoughtSignatures = (answer) => (request) => {
  const isUnsigned = ({ tool_calls, reasoning_details }) => tool_calls && reasoning_details?.[0]?.data !== 'signed';
  if (!request.body.messages.some(isUnsigned)) return { signature: 'signed', ...answer(request) };
  const raw = JSON.stringify({ error: { code: 400, message: 'Function call is missing a thought_signature.' } });
  return {
    status: 400,
    error: { code: 400, message: 'Provider returned error', metadata: { raw, provider_name: 'Google' } },
  };
};

export const OVERFLOWS = {
  anthropic: (tokens, limit) => badRequest(`prompt is too long: ${tokens} tokens > ${limit} maximum`),
  openai: (tokens, limit) =>
    badRequest(
      `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${tokens} tokens.`,
      { code: 'context_length_exceeded' },
    ),
  'llama.cpp': (tokens, limit) =>
    badRequest('the request exceeds the available context size, try increasing it', {
      code: 400,
      type: 'exceed_context_size_error',
      n_prompt_tokens: tokens,
      n_ctx: limit,
    }),
  'no figure': () => badRequest('Your input exceeds the context window of this model.'),
};

/** Refuses a request above `limit` tokens, and one in which a tool's call and result are not a pair. */
export const hasContext = (limit, overflow, answer) => (request) => {
  const sent = JSON.stringify(request.body.messages);
  const ids = (pattern) => [...sent.matchAll(pattern)].map(([, id]) => id).join();
  if (ids(/"id":"(call_\w+)"/g) !== ids(/"tool_(?:use|call)_id":"(\w+)"/g))
    return badRequest('Each tool call needs its result.');
  return request.tokens > limit ? overflow(request.tokens, limit) : answer(request);
};
