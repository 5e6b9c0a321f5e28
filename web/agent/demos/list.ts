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
  {
    name: 'dashboard',
    title: 'Serve a dashboard',
    prompt: 'Sum up these sales, start a server for the dashboard, and show it to me.',
    needs: 'python3',
  },
] as const;

export type DemoName = (typeof DEMOS)[number]['name'];
