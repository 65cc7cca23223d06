import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Blueprint, outputsFolder } from '../../compose.ts';
import { writePrivately } from '../../machinery/private-file.ts';
import { waymarkHome } from '../../settings/places.ts';
import type { Caller } from '../caller.ts';
import { withParts } from '../prepare.ts';
import { newRunId } from '../run-id.ts';
import type { Finding } from './finding.ts';

type Plan = Pick<Blueprint, 'place' | 'setup' | 'contract' | 'config'>;

const TIMEOUT = 20_000;

/** Runs a real command, which must start, and must fail to read a file in Waymark's home. */
export async function examineSandbox(plan: Plan, caller: Caller): Promise<Finding[]> {
  const finding = (status: Finding['status'], text: string, fix?: string): Finding[] => [
    { name: 'sandbox', status, text, fix },
  ];
  if (!plan.setup.sandbox) {
    const fix = 'Remove `sandbox: false` from config, or leave out --no-sandbox.';
    return finding('warning', 'It is off, so commands have all of your rights.', fix);
  }

  const home = waymarkHome(caller.env);
  const run = newRunId();
  const bait = join(home, `doctor-${run}`);
  const notices: string[] = [];
  const onProgress: Caller['onProgress'] = (progress) => {
    if (progress.type === 'notice') notices.push(progress.text);
  };
  const blueprint = { ...plan, run, withoutModel: true };
  writePrivately(bait, 'leaked');
  try {
    return await withParts(blueprint, { ...caller, onProgress }, async ({ shell }) => {
      const sandbox = await shell.sandbox();
      if (!sandbox)
        return finding(process.platform === 'win32' ? 'warning' : 'broken', notices.join(' '));
      const { output } = await shell.run({
        script: 'echo started; cat "$BAIT"',
        cwd: plan.place.cwd,
        env: { BAIT: bait },
        timeout: TIMEOUT,
        signal: new AbortController().signal,
      });
      if (!output.includes('started') || output.includes('leaked')) {
        const fix = 'See "If there is no sandbox" in docs/sandbox.md.';
        return finding('broken', `${sandbox.name} did not hold a command: ${output.trim()}`, fix);
      }
      if (notices.length > 0) return finding('warning', notices.join(' '));
      return finding('ok', `${sandbox.name} ran a command, and kept it out of Waymark's home.`);
    });
  } finally {
    for (const path of [bait, outputsFolder(home, run)])
      rmSync(path, { recursive: true, force: true });
  }
}
