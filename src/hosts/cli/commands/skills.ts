import { findSkills, type SkillListing } from '../../../operations/skills.ts';
import type { Arguments } from '../command.ts';
import { Console } from '../console.ts';
import { harmless, print, printJson } from '../output.ts';
import { oneLine } from '../status-line.ts';

/** Listed apart, since scripts count the skills that have a file. */
const BUILT_IN = [{ name: 'waymark', description: "Write a plugin, or change Waymark's config" }];

export async function skills(given: Arguments): Promise<number> {
  const query = given.words.join(' ').trim();
  const builtIn = BUILT_IN.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(query.toLowerCase()),
  );
  const listing = { ...(await findSkills(query, new Console())), builtIn };
  if (given.has('json')) printJson(listing);
  else print(harmless(describe(listing, query)));
  return 0;
}

function describe(listing: SkillListing & { builtIn: typeof BUILT_IN }, query: string): string {
  const { skills, commands, pipelines, builtIn, problems } = listing;
  const none = query
    ? `No skill or command matches "${query}".`
    : 'No skills or commands here. A skill is a file .agents/skills/NAME/SKILL.md.';
  const complaints = problems.map(({ path, message }) =>
    message.startsWith(path) ? message : `${path}: ${message}`,
  );
  const sections = [
    skills.length + commands.length + (query ? pipelines.length + builtIn.length : 0) === 0
      ? none
      : '',
    section('Skills', rowsOf(skills, '')),
    section('Commands', rowsOf(commands, '/')),
    section('Pipelines', rowsOf(pipelines, '/')),
    section('Built in, for the model', rowsOf(builtIn, '')),
    section('Problems', complaints),
  ];
  return sections.filter(Boolean).join('\n\n');
}

function rowsOf(
  listed: readonly { name: string; description: string }[],
  prefix: string,
): string[] {
  const width = Math.min(32, Math.max(...listed.map(({ name }) => name.length)));
  return listed.map(
    ({ name, description }) => `${prefix}${name.padEnd(width)}  ${oneLine(description, 80)}`,
  );
}

function section(heading: string, lines: readonly string[]): string {
  return lines.length === 0 ? '' : [heading, ...lines].join('\n  ');
}
