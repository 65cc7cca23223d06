import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacksProgram } from '../support/needs.ts';
import { bash, world } from '../support/world.ts';
import { HOSTILE, longRun } from './support.ts';

describe.skipIf(lacksProgram('chromium'))('the page, in Chromium', () => {
  let browser;
  beforeAll(async () => {
    const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
    browser = await chromium.launch({ executablePath: paths.find(existsSync) });
  });
  afterAll(() => browser?.close());

  /** `troubles` gathers errors, breaches of the policy, and whatever else the page loads. */
  async function open(w, ...flags) {
    expect((await w.waymark('context', 'last', '--html', 'x.html', ...flags)).code).toBe(0);
    const address = pathToFileURL(join(w.folder, 'x.html')).href;
    const page = await browser.newPage();
    const troubles = [];
    page.on('pageerror', (error) => troubles.push(error.message));
    page.on('console', (message) => troubles.push(message.text()));
    page.on('request', (request) => request.url() === address || troubles.push(request.url()));
    await page.goto(address);
    return { page, troubles };
  }

  test("shows the command's figures, and the run's text as text", async () => {
    const script = [bash(`: '${HOSTILE}${'x'.repeat(3000)}'`), 'Done.'];
    const w = await world({ script });
    await w.run(HOSTILE);
    const { page, troubles } = await open(w);
    const { blocks } = (await w.waymark('context', 'last', '--json')).result.requests[1];

    expect(await page.textContent('h1')).toBe(HOSTILE);
    expect(await page.textContent('#largest td')).toContain(HOSTILE);
    expect(await page.$$eval('#blocks div', (all) => all.map(({ title }) => title))).toEqual(
      blocks.map(({ label, tokens }) => `${label}: ${tokens.toLocaleString('en')} tokens`),
    );
    expect(await page.locator('img').count()).toBe(0);
    expect(troubles).toEqual([]);

    await page.setViewportSize({ width: 340, height: 700 });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(340);
    await expect(page.addScriptTag({ content: 'document.title = "x"' })).rejects.toThrow(/Policy/);
  });

  test('steps through 2,000 requests by key, button and pointer, and stays small', async () => {
    const w = await world();
    await longRun(w, { steps: 2000, period: 80 });
    const { page, troubles } = await open(w, '--request', '7');
    const shown = async () => (await page.textContent('#title')).split(' ')[1];
    expect(await shown()).toBe('7');

    const keys = [
      ['ArrowRight', '8'],
      ['End', '2,000'],
      ['ArrowRight', '2,000'],
      ['ArrowLeft', '1,999'],
      ['Home', '1'],
      ['b', '81'],
    ];
    for (const [key, step] of keys) {
      await page.keyboard.press(key);
      expect(await shown()).toBe(step);
    }
    expect(await page.textContent('#prefix')).toBe('Broken: compaction (full)');
    await page.getByLabel('Previous request').click();
    expect(await page.textContent('#prefix')).toBe('Kept');
    expect(await page.textContent('#filled')).toBe('65% of 32,000 tokens');
    await page.click('#charts');
    expect(await shown()).toMatch(/^(99\d|1,00\d)$/);

    expect(troubles).toEqual([]);
    expect(w.read('x.html').length).toBeLessThan(700_000);
  });

  test('says so when no request was answered', async () => {
    const w = await world({ script: [{ error: { status: 400 } }] });
    await w.run('Hello');
    const { page, troubles } = await open(w);
    expect(await page.textContent('#totals')).toContain('answered no request');
    expect(troubles).toEqual([]);
  });
});
