// Ten small tasks. Each starts from FILES. It is solved when `check` succeeds in the sandbox afterwards, or when the
// answer matches `answer`.

export const FILES = {
  'notes.txt': 'Buy milk\nCall the bank\nThe door code is 4817\n',
  'names.txt': 'carol\nalice\ndave\nbob\n',
  'app.log': Array.from({ length: 37 }, (_, line) => (line % 3 === 0 ? 'ERROR disk full\n' : 'INFO fine\n')).join(''),
  'config.json': '{ "host": "db", "port": 5439 }\n',
  'draft.md': 'The colour of the sky.\n',
  'old.tmp': '',
};

export const TASKS = [
  { prompt: 'Create a file hello.txt that contains the word hello.', check: 'grep -qix hello hello.txt' },
  { prompt: 'How many lines does app.log have?', answer: /\b37\b/ },
  { prompt: 'Make a directory called backup.', check: 'test -d backup' },
  { prompt: 'What is the door code in notes.txt?', answer: /\b4817\b/ },
  { prompt: 'Rename draft.md to final.md.', check: 'grep -q sky final.md && ! test -e draft.md' },
  { prompt: 'How many lines of app.log contain ERROR?', answer: /\b13\b/ },
  {
    prompt: 'Sort names.txt into a new file sorted.txt.',
    check: '[ "$(xargs < sorted.txt)" = "alice bob carol dave" ]',
  },
  { prompt: 'Which port is set in config.json?', answer: /\b5439\b/ },
  { prompt: 'Replace colour with color in draft.md.', check: 'grep -qx "The color of the sky." draft.md' },
  { prompt: 'Delete old.tmp.', check: '! test -e old.tmp && test -e notes.txt' },
];

/** A script that empties the workspace and writes FILES. */
export const RESET = [
  'cd /workspace && find . -mindepth 1 -delete',
  ...Object.entries(FILES).map(([name, text]) => `printf %s '${text}' > ${name}`),
].join('\n');
