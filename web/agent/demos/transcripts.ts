import { type Demo, done, rowsOf, run, seededPicker, table } from './demo.ts';

const QUESTIONS = [
  ['billing', 'I was charged twice this month.'],
  ['billing', 'Where can I find my invoices?'],
  ['login', 'The reset link has expired again.'],
  ['login', 'My second factor is on a phone that I lost.'],
  ['export', 'The CSV export stops at 10,000 rows.'],
  ['export', 'Accents come out wrong in the export.'],
  ['shipping', 'Can I change the delivery address?'],
];

function makeTranscripts(): Record<string, string> {
  const pick = seededPicker();
  const entries = Array.from({ length: 60 }, (_, i) => {
    const [topic, text] = pick(QUESTIONS);
    const solved = pick(topic === 'export' ? [false, false, true] : [true, true, true, true, true, false]);
    const messages = [
      { role: 'customer', text },
      { role: 'support', text: solved ? 'That is sorted out now.' : 'I have passed this on.' },
    ];
    return [`week-${(i % 3) + 1}/chat-${100 + i}.json`, `${JSON.stringify({ topic, solved, messages }, null, 2)}\n`];
  });
  return Object.fromEntries(entries);
}

export const transcripts: Demo = {
  files: makeTranscripts,
  plan: ['See what is there', 'Count by topic', 'Read what is unsolved'],
  *steps(folder) {
    const [[count]] = rowsOf(
      yield* run(`cd ${folder} && find . -name '*.json' | wc -l && jq -c keys week-1/chat-100.json`),
    );
    yield* done(1);
    const byTopic = `jq -rs 'group_by(.topic)[] | [.[0].topic, length, (map(select(.solved | not)) | length)] | @tsv' */*.json | sort -k3nr`;
    const topics = rowsOf(yield* run(byTopic));
    yield* done(2);
    const [[worst]] = topics;
    const unsolved = `jq -r 'select(.topic == "${worst}" and (.solved | not)) | .messages[0].text' */*.json | sort | uniq -c | sort -rn`;
    const [[times, ...words]] = rowsOf(yield* run(unsolved));
    yield* done(3);
    return `Across ${count} transcripts, **${worst}** goes unsolved most often:\n\n${table(['Topic', 'Chats', 'Unsolved'], topics)}\n\nThe commonest open question, asked ${times} times:\n\n> ${words.join(' ')}`;
  },
};
