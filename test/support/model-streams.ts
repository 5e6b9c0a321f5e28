// A stand-in's reply as each API streams it. The last two events of a stream end it. A reply has any of:
//   text, tool, input   what the model says and calls
//   signature           a signed piece of thinking, before the rest
//   ending              'length', 'filter' or 'refusal'; with 'length', a call's input stops half way
//   drops, hangs, error the stream stops, stays open, or carries this error, in place of its end

function inputText({ input, ending }) {
  const whole = JSON.stringify(input);
  return ending === 'length' ? whole.slice(0, whole.length / 2) : whole;
}

export function anthropicEvents(reply) {
  const { text, tool, signature, ending, id, tokens, cachedTokens = 0 } = reply;
  const block = (index, content_block, delta) => [
    { type: 'content_block_start', index, content_block },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
  const usage = { input_tokens: tokens - cachedTokens, cache_read_input_tokens: cachedTokens, output_tokens: 1 };
  const stop_reason = { length: 'max_tokens', refusal: 'refusal' }[ending] ?? (tool ? 'tool_use' : 'end_turn');
  return [
    { type: 'message_start', message: { id: 'message', model: 'stand-in', role: 'assistant', usage } },
    ...(signature ? block(0, { type: 'thinking', thinking: '' }, { type: 'signature_delta', signature }) : []),
    ...(text ? block(1, { type: 'text', text: '' }, { type: 'text_delta', text }) : []),
    ...(tool
      ? block(
          2,
          { type: 'tool_use', id, name: tool, input: {} },
          { type: 'input_json_delta', partial_json: inputText(reply) },
        )
      : []),
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 7 } },
    { type: 'message_stop' },
  ];
}

export function openAiEvents(reply, body) {
  const { text, tool, signature, ending, id, tokens } = reply;
  const chunk = (delta, finish_reason = null) => ({ id: 'chat', choices: [{ index: 0, delta, finish_reason }] });
  const thinking = { type: 'reasoning.encrypted', format: 'google-gemini-v1', id, data: signature };
  const call = tool && { index: 0, id, type: 'function', function: { name: tool, arguments: '' } };
  const reason = { length: 'length', filter: 'content_filter' }[ending] ?? (tool ? 'tool_calls' : 'stop');
  // OpenAI counts tokens in a stream only when it is asked to.
  const usage = body.stream_options?.include_usage && {
    prompt_tokens: tokens,
    completion_tokens: 7,
    total_tokens: tokens + 7,
  };
  return [
    ...(signature ? [chunk({ role: 'assistant', reasoning_details: [thinking] })] : []),
    ...(text ? [chunk({ role: 'assistant', [ending === 'refusal' ? 'refusal' : 'content']: text })] : []),
    ...(tool
      ? [call, { index: 0, function: { arguments: inputText(reply) } }].map((one) => chunk({ tool_calls: [one] }))
      : []),
    { ...chunk({}, reason), usage },
    '[DONE]',
  ];
}
