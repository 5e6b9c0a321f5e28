import { createServer } from 'node:http';

/**
 * A stand-in on localhost for the Anthropic and OpenAI HTTP APIs. `answer` gets `{ body, headers, results }`, the last
 * being the tool results so far, and gives `{ text?, tool?, input?, drops? }` or `{ status }`.
 */
export async function startModelServer(answer) {
  const server = createServer(async (request, response) => {
    response
      .setHeader('access-control-allow-origin', '*')
      .setHeader('access-control-allow-headers', request.headers['access-control-request-headers'] ?? '*');
    if (request.method === 'OPTIONS') return response.end();
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    const isAnthropic = request.url.endsWith('/messages');
    const reply = await answer({ body, headers: request.headers, results: toolResults(body, isAnthropic) });
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json' });
      return response.end(
        JSON.stringify({ type: 'error', error: { type: 'error', message: 'refused by the stand-in' } }),
      );
    }
    const events = (isAnthropic ? anthropicEvents : openAiEvents)(reply, `call_${body.messages.length}`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      (reply.drops ? events.slice(0, -2) : events)
        .map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
        .join(''),
    );
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    close() {
      server.close().closeAllConnections();
    },
  };
}

function toolResults({ messages }, isAnthropic) {
  const holders = isAnthropic
    ? messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result')
    : messages.filter(({ role }) => role === 'tool');
  return holders.map(({ content }) => content);
}

function anthropicEvents({ text, tool, input }, id) {
  const block = (index, content_block, delta) => [
    { type: 'content_block_start', index, content_block },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
  return [
    {
      type: 'message_start',
      message: { id: 'message', model: 'stand-in', role: 'assistant', usage: { input_tokens: 1, output_tokens: 1 } },
    },
    ...(text ? block(0, { type: 'text', text: '' }, { type: 'text_delta', text }) : []),
    ...(tool
      ? block(
          1,
          { type: 'tool_use', id, name: tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        )
      : []),
    { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ];
}

function openAiEvents({ text, tool, input }, id) {
  const chunk = (delta, finish_reason = null) => ({ id: 'chat', choices: [{ index: 0, delta, finish_reason }] });
  return [
    ...(text ? [chunk({ role: 'assistant', content: text })] : []),
    ...(tool
      ? [
          chunk({
            tool_calls: [
              { index: 0, id, type: 'function', function: { name: tool, arguments: JSON.stringify(input) } },
            ],
          }),
        ]
      : []),
    chunk({}, tool ? 'tool_calls' : 'stop'),
    '[DONE]',
  ];
}
