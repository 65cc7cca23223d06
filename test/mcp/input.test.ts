import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { replyOf } from '../../src/plugins/mcp/form.ts';
import { allPages } from '../../src/plugins/mcp/paging.ts';
import { argumentsIn } from '../../src/plugins/mcp/prompts.ts';
import { editor } from '../acp/editor.ts';
import { call } from '../support/world.ts';
import { shop, worldWith } from './support.ts';

const script = [call('mcp__shop__order', {}), 'Done.'];

test('in the new protocol, a question outlives the server, and nothing begins twice', async () => {
  const w = await worldWith({ shop: shop() }, { script });
  const { code, result } = await w.run('Order');
  expect([code, w.living()]).toEqual([3, []]);
  expect(result.waiting).toMatchObject({ kind: 'question', options: ['S', 'L', 'decline'] });
  expect(result.waiting.text).toMatch(/"shop" asks: Which size\?/);

  expect((await w.resume('--answer', 'XL')).result.waiting.text).toContain("doesn't fit");
  expect((await w.resume('--answer', 'l')).code).toBe(0);
  expect(w.requests[1].last).toContain('Ordered L in cart-1.');
  expect([w.logged('began'), w.logged('ordered')]).toEqual([['order'], ['L']]);
});

test('in the old protocol, user and model both hear that the call begins again', async () => {
  const w = await worldWith({ shop: shop('old') }, { script });
  expect((await w.run('Order')).result.waiting.text).toContain('may happen twice');
  expect(w.logged('ordered')).toEqual([]);
  await w.resume('--answer', 'S');
  expect(w.requests[1].last).toMatch(/Ordered S[^]*may have happened twice/);
  expect(w.logged('ordered')).toEqual(['S']);
});

test('in a conversation, an old server waits for the answer, and nothing begins twice', async () => {
  const w = await worldWith({ shop: shop('old') }, { script });
  const session = await (await editor(w, { flags: w.modelFlags })).open();
  await session.prompt('Order');
  expect(session.text()).toContain('Which size?');
  await session.prompt('L');
  expect([w.logged('began'), w.logged('ordered')]).toEqual([['order'], ['L']]);
  expect(w.requests[1].last).not.toContain('twice');
});

test.each([
  ['new', ['decline']],
  ['old', []],
])('to decline in the %s protocol begins nothing again', async (mode, ordered) => {
  const w = await worldWith({ shop: shop(mode) }, { script });
  await w.run('Order');
  expect((await w.resume('--answer', 'decline')).code).toBe(0);
  expect([w.logged('began'), w.logged('ordered')]).toEqual([['order'], ordered]);
});

test.each([
  ['Ada', { name: 'Ada', paid: false }],
  ['Name: Ada, the first; age=36\npaid: yes', { name: 'Ada, the first', age: 36, paid: true }],
  ['name：艾达；tags：a，B', { name: '艾达', paid: false, tags: ['A', 'B'] }],
  ['{"name": "Ada", "age": 36}', { name: 'Ada', age: 36, paid: false }],
])('the answer %j fills in a form', (answer, content) => {
  const properties = {
    name: { type: 'string' },
    age: { type: 'integer' },
    paid: { type: 'boolean', default: false },
    tags: { type: 'array', items: { enum: ['A', 'B'] } },
  };
  const form = { message: '', requestedSchema: { properties, required: ['name'] } };
  expect(replyOf(answer, form)).toEqual({ action: 'accept', content });
});

test("a prompt's last argument takes the words that are left", () => {
  expect(argumentsIn('fr  say "it" x=1', ['to', 'text'])).toEqual({
    to: 'fr',
    text: 'say "it" x=1',
  });
  expect(argumentsIn('text="a b" fr', ['to', 'text'])).toEqual({ to: 'fr', text: 'a b' });
});

test('a list is read whole, whatever its cursors are', async () => {
  const cursors = fc.array(fc.constantFrom('', 'a', 'b'));
  const property = fc.asyncProperty(cursors, async (all) => {
    let page = 0;
    const pageAt = async (cursor) => {
      expect(cursor).toBe(all[page - 1]);
      return { items: [page], next: all[page++] };
    };
    const { items, isCut } = await allPages(pageAt, String);
    expect([items.length, isCut]).toEqual([all.length + 1, false]);
  });
  await fc.assert(property, { seed: 1 });
  const endless = async (cursor = '') => ({ items: [cursor], next: `${Number(cursor) + 1}` });
  expect((await allPages(endless, String)).isCut).toBe(true);
});
