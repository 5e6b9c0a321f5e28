export const DEMOS = [
  {
    name: 'logs',
    title: 'Analyse a log',
    prompt: 'Something went wrong on the server yesterday. Find out what, and when.',
  },
  {
    name: 'slugify',
    title: 'Fix a failing test',
    prompt: 'A test in this repository fails. Fix the bug and commit it.',
  },
  {
    name: 'transcripts',
    title: 'Explore transcripts',
    prompt: 'What do customers ask about in these support transcripts, and what goes unsolved?',
  },
] as const;

export type DemoName = (typeof DEMOS)[number]['name'];
