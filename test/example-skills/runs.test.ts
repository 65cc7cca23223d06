import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { bash, world, write } from '../support/world.ts';
import { example, fakePrograms, scripts } from './support.ts';

async function inExample(name, options) {
  const place = await world(options);
  cpSync(example(name), place.folder, { recursive: true });
  return place;
}

/** Runs the script as the skill's text spells it, which the first request holds. */
const script = (args, more) => (request) => {
  const [, path] = /node \\"([^"\\]+\.mjs)\\" (?:sum|TARGET)/.exec(request.raw);
  return bash(`node "${path}" ${args}`, more);
};

function expectNoSource(name, requests) {
  const files = readdirSync(scripts(name), { recursive: true }).filter((file) =>
    file.endsWith('.mjs'),
  );
  const sources = files.map((file) => readFileSync(join(scripts(name), file), 'utf8'));
  const heads = sources.flatMap((source) => source.match(/(?:function|class) \w+[( ]/g) ?? []);
  expect(heads.length).toBeGreaterThan(20);
  expect(heads.filter((head) => requests.some(({ raw }) => raw.includes(head)))).toEqual([]);
}

test.each(['weekly-orders', 'ci-debug'])('%s loads without a problem', async (name) => {
  const { waymark } = await inExample(name);
  const { result } = await waymark('skills', '--json');
  expect(result).toMatchObject({ skills: [{ name }], problems: [] });
});

describe('weekly-orders', () => {
  const SUM = script('sum data/orders.csv --week 2026-W11 --project A --lang zh');
  const report = (request, net) => {
    const tables = request.last.match(/^\|.*\n\n?/gm).join('');
    return write(
      'out/weekly-orders.md',
      `净销售额 ${net} 元。\n\n${tables.replace('3,298.69', net)}`,
    );
  };

  test('a wrong total is sent back, and the right one is verified', async () => {
    const { run, requests, read } = await inExample('weekly-orders', {
      script: [
        SUM,
        () => report(requests[1], '3,648.39'),
        '完成。',
        () => report(requests[1], '3,298.69'),
        '已更正。',
      ],
    });
    const { code, result } = await run('生成 A 项目 2026-W11 的订单周报', '--trust');

    expect(requests[3].last).toContain('is "3,648.39", but the orders give "3,298.69"');
    expect(requests[3].last).toContain('line 1: 3,648.39 is not in the tables');
    expect([code, result.status]).toEqual([0, 'verified']);
    expect(read('out/weekly-orders.md')).toContain('| 净销售额 | 3,298.69 | 2,839.00 | +16.2% |');
    expectNoSource('weekly-orders', requests);
  });

  test('a total that stays wrong stops the run', async () => {
    const steps = [SUM, (request) => report(request, '3,298.70')];
    const { run } = await inExample('weekly-orders', {
      script: (request, index) => steps[index]?.(request) ?? 'It is right.',
    });
    const { code, result } = await run('/weekly-orders A, 2026-W11', '--trust');
    expect([code, result.status]).toEqual([4, 'stopped']);
  });

  test('a question about the report is only answered', async () => {
    const { run } = await inExample('weekly-orders', { script: ['按退款当周计算。'] });
    const { code, result } = await run('订单周报是怎么算退款的?', '--trust');
    expect([code, result.status, result.caveats]).toEqual([0, 'answered', []]);
  });

  test("an earlier run's report verifies nothing", async () => {
    const steps = [SUM, (request) => report(request, '3,298.69')];
    const { run } = await inExample('weekly-orders', {
      script: (request, index) => steps[index]?.(request) ?? 'Done.',
    });
    const statusOf = async (task) => (await run(task, '--trust')).result.status;
    expect(await statusOf('/weekly-orders A, 2026-W11')).toBe('verified');
    expect(await statusOf('/weekly-orders A, 2026-W12')).toBe('stopped');
    expect(await statusOf('生成 2026-W12 的订单周报')).toBe('answered');
  });

  test('without trust, the report is not called verified', async () => {
    const { run } = await inExample('weekly-orders', {
      script: [SUM, (request) => report(request, '3,298.69'), 'Done.'],
    });
    const { result } = await run('/weekly-orders A, 2026-W11');
    expect(result.status).not.toBe('verified');
    expect(JSON.stringify(result)).toContain('--trust');
  });
});

describe.skipIf(lacksProgram('bwrap'))('ci-debug', () => {
  const LOG = readFileSync(example('ci-debug', 'logs/github.log'), 'utf8');

  async function withGh(replies) {
    const gh = fakePrograms({ gh: { 'run view 4 --log-failed': LOG } });
    const PATH = [gh.folder, dirname(process.execPath), process.env.PATH].join(delimiter);
    return { gh, ...(await inExample('ci-debug', { script: replies, env: { PATH } })) };
  }

  test('gh runs only once approved, and its log can then be read in the sandbox', async () => {
    const { gh, run, resume, requests } = await withGh([
      script('github 4', { unsandboxed: true }),
      script('.ci-logs/github-run-4.log --lines 13-13'),
      bash("sed -i 's/> FREE/>= FREE/' src/shipping.js"),
      'Free shipping began a cent late.',
    ]);
    const asked = await run('/ci-debug GitHub run 4', '--check', 'node --test');
    expect([asked.result.status, gh.calls()]).toEqual(['waiting', []]);

    const { result } = await resume('--approve');
    expect(gh.calls()).toEqual([['gh', 'run', 'view', '4', '--log-failed']]);
    expect(requests[1].last).toContain('Failed step: Run npm test');
    expect(requests[2].last).toContain('13  up to date');
    expect(result.status).toBe('verified');
    expectNoSource('ci-debug', requests);
  });

  test('where nobody can approve, gh never runs and a file still works', async () => {
    const { gh, run, requests } = await withGh([
      script('github 4', { unsandboxed: true }),
      script('logs/gitlab.log'),
      'A test fails.',
    ]);
    await run('The pipeline failed. Why?', '--autonomy', 'auto');
    expect(gh.calls()).toEqual([]);
    expect(requests[1].last).not.toContain('Failed step');
    expect(requests[2].last).toContain('Failed step: $ npm test');
  });
});
