import { expect, test } from 'vitest';
import { FAMILIES } from '../../src/commands/catalog.ts';
import { GUEST_FAMILIES } from '../../src/guests/catalog.ts';
import { explainOption, spellOption, usageLine } from '../../src/kernel/command/help.ts';
import { SHELL_FAMILY } from '../../src/shell/programs.ts';

const prose = (text) => text.replace(/[\\<*_|[]/g, '\\$&');
const anchor = (name) => name.replace('[', 'bracket');

function describeCommand({ name, manual }) {
  const rows = Object.entries(manual.options ?? {}).map(
    ([key, spec]) => `| \`${spellOption(key, spec).replaceAll('|', '\\|')}\` | ${prose(explainOption(spec))} |`,
  );
  const sections = [
    `## ${anchor(name)}`,
    `\`${usageLine(manual).replaceAll('\n', ' ')}\``,
    prose(manual.summary),
    rows.length > 0 && ['| Option | Meaning |', '|---|---|', ...rows].join('\n'),
    manual.notes && `\`\`\`text\n${manual.notes}\n\`\`\``,
    manual.deviations &&
      ['Differences from the real tool:', '', ...manual.deviations.map((text) => `- ${prose(text)}`)].join('\n'),
    manual.missing && `Missing: ${manual.missing.map((option) => `\`${option}\``).join(', ')}`,
  ];
  return sections.filter(Boolean).join('\n\n');
}

test('the command reference is what the option tables say; `npm run docs` writes it', async () => {
  const families = await Promise.all([...FAMILIES, ...GUEST_FAMILIES, SHELL_FAMILY].map((family) => family.load()));
  const commands = families.flatMap(Object.values).sort((a, b) => (a.name < b.name ? -1 : 1));
  const page = [
    '# Commands',
    "`npm run docs` writes this page from the option tables, which also give `NAME --help`. An option that is not here is an error. For the shell's builtins, run `help`.",
    commands.map(({ name }) => `[${prose(name)}](#${anchor(name)})`).join(' · '),
    ...commands.map(describeCommand),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../docs/commands.md');
});
