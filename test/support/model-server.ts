import { createServer } from 'node:http';
import { anthropicEvents, openAiEvents } from './model-streams.ts';

/**
 * A stand-in on localhost for the Anthropic, OpenRouter and OpenAI HTTP APIs. `answer` gets `{ body, headers, results,
 * tokens }`: `results` are the tool results so far, and `tokens` is the request's size at three characters a token.
 * It gives a reply (see model-streams.ts), or `{ status, error?, headers? }`. `models` is what `/models` lists.
 */
export async function startModelServer(answer, { models = [] } = {}) {
  const server = createServer(async (request, response) => {
    response
      .setHeader('access-control-allow-origin', '*')
      .setHeader('access-control-allow-headers', request.headers['access-control-request-headers'] ?? '*');
    if (request.method === 'OPTIONS') return response.end();
    if (request.method === 'GET') return response.end(JSON.stringify({ data: models }));
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    const isAnthropic = request.url.endsWith('/messages');
    const tokens = Math.ceil(JSON.stringify([body.system, body.tools, body.messages]).length / 3);
    const reply = await answer({ body, headers: request.headers, results: toolResults(body, isAnthropic), tokens });
    if (reply.status) {
      const { error = { type: 'error', message: 'refused by the stand-in' } } = reply;
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      return response.end(typeof error === 'string' ? error : JSON.stringify({ type: 'error', error }));
    }
    const events = (isAnthropic ? anthropicEvents : openAiEvents)(
      { id: `call_${body.messages.length}`, tokens, ...reply },
      body,
    );
    const unfinished = events.slice(0, -2);
    if (reply.error) unfinished.push({ type: 'error', error: reply.error });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of reply.drops || reply.hangs || reply.error ? unfinished : events)
      response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
    if (!reply.hangs) response.end();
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
