/** What a person reads before approving a plan. Nothing in it is cut short. */

import { type Contract, count, type Evidence, formatDuration, isObject } from '../../api.ts';

export function describeProposal(
  plan: string,
  planned: Contract,
  asked: Contract,
  openPoints: readonly string[],
): string {
  const { result, evidence, onChange, constraints, boundaries, stop } = planned;
  const commands = [...evidence, ...onChange].filter(({ kind }) => kind === 'run');
  const others = evidence.filter(({ kind }) => kind !== 'run');
  const isProvable = commands.length > 0 || others.some(({ kind }) => kind !== 'judge');
  const { write = ['the whole workspace'], protect, network, services, env } = boundaries;
  const cost = Number.isFinite(stop.cost) ? [`$${stop.cost}`] : [];
  const limits = [count(stop.steps, 'step'), formatDuration(stop.time), ...cost];
  return [
    `Approve this plan, and start the work? Its steps are in ${plan}`,
    section('Result', [result]),
    section('Commands that will run as checks', [...new Set(commands.map(nameOf))]),
    section('Rights beyond those that you gave', widenings(planned, asked)),
    section('Other evidence', others.map(nameOf)),
    section('No evidence', isProvable ? [] : ['The work will end unverified.']),
    section('Constraints', constraints),
    section('May change', write.length > 0 ? write : ['nothing']),
    section('May not change', protect),
    section('Commands may use', [...network, ...services, ...env]),
    section('Stops after', [limits.join(', or ')]),
    section('Open points', openPoints),
  ]
    .filter(Boolean)
    .join('\n');
}

const written = (value: unknown): string =>
  isObject(value) ? JSON.stringify(value) : String(value);

export function nameOf({ kind, subject, ...options }: Evidence): string {
  const details = Object.entries(options).map(
    ([key, value]) =>
      `${key}: ${key === 'timeout' ? formatDuration(Number(value)) : written(value)}`,
  );
  return `${kind}: ${subject.trim()}${details.length > 0 ? `  (${details.join(', ')})` : ''}`;
}

function widenings({ boundaries: planned }: Contract, { boundaries: asked }: Contract): string[] {
  const added = (key: 'network' | 'services' | 'env'): string[] =>
    planned[key].filter((one) => !asked[key].includes(one));
  const leadsOut = (glob: string): boolean => /^[/~\\]|^\w:|\.\./.test(glob);
  const places = (planned.write ?? ['**']).filter((glob) =>
    asked.write ? !asked.write.includes(glob) : leadsOut(glob),
  );
  const unprotected = planned.protect.filter(
    (glob) => glob.startsWith('!') && !asked.protect.includes(glob),
  );
  return [
    ...added('network').map((host) => `reach the host ${host}`),
    ...added('services').map((address) => `reach ${address} on this machine`),
    ...added('env').map((name) => `read the secret ${name}`),
    ...places.map((glob) => `change ${glob}`),
    ...unprotected.map((glob) => `change ${glob.slice(1)}, even where it is protected`),
  ];
}

/** Later lines are indented, so that no text of the model's can pass for a heading. */
function section(heading: string, items: readonly string[]): string {
  const lines = items.map((item) => `  - ${item.trim().replaceAll('\n', '\n    ')}`);
  return lines.length > 0 ? [`${heading}:`, ...lines].join('\n') : '';
}
