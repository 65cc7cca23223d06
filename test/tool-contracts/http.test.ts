import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { requestOf } from '../../src/plugins/tool-contracts/request.ts';
import { calling, contracts, service } from './support.ts';

const KEY = 'lk-83hd-Q0x2';

test('any text arrives as it was given, at the same host and place', async () => {
  const http = {
    method: 'POST',
    url: 'https://ledger.example/a/{x}/b?q={x}',
    body: { said: 'It is {x}' },
  };
  const pieces = fc.constantFrom(...'/?#&=%+@:\\. "\n泵a'.split(''), '${KEY}', '{x}', '%2e', '$&');
  const texts = fc.string({ unit: pieces }).filter((text) => !/^\.{0,2}$/.test(text));
  await fc.assert(
    fc.property(texts, (x) => {
      const { url, body = '' } = requestOf(http, { x }, { KEY });
      expect(url.origin).toBe('https://ledger.example');
      expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', x, 'b']);
      expect([...url.searchParams]).toEqual([['q', x]]);
      expect(JSON.parse(body)).toEqual({ said: `It is ${x}` });
    }),
    { seed: 7 },
  );
});

test('a credential is sent and masked, and follows no redirect to another origin', async () => {
  const other = await service(() => ({ body: 'other' }));
  const { url, flags, seen } = await service(({ url, headers }) => {
    if (url.pathname === '/m/away') return { status: 302, headers: { location: other.url } };
    if (url.pathname === '/m/old') return { status: 301, headers: { location: '/m/new' } };
    if (url.pathname === '/m/gone') return { status: 404, body: { error: { code: 'RETIRED' } } };
    return { body: { at: url.pathname, key: headers['x-login'] } };
  });
  const files = contracts({
    get: {
      input: { id: 'string', note: 'string?' },
      errors: { RETIRED: 'Ask for its successor.' },
      http: { url: '${BASE}/m/{id}', headers: { 'X-Login': '${LOGIN}', 'X-Note': '{note}' } },
    },
  });
  const inputs = [
    { id: 'old' },
    { id: 'away' },
    { id: 'gone' },
    { id: '..' },
    { id: 'a', note: 'a\r\nX-Admin: 1' },
  ];
  const { results, requests } = await calling(
    inputs.map((input) => ['get', input]),
    { files, env: { BASE: `${url}/`, LOGIN: KEY }, flags: [...flags, ...other.flags] },
  );
  expect(JSON.parse(results[0])).toEqual({ at: '/m/new', key: '[secret:LOGIN]' });
  expect(results[1]).toContain('other_host');
  expect(results[2]).toContain('suggestion: Ask for its successor.');
  expect(results[3]).toContain('invalid_arguments');
  expect(results[4]).toContain('invalid_arguments');
  expect(seen.map(({ headers }) => headers['x-login'])).toEqual([KEY, KEY, KEY, KEY]);
  expect(other.seen).toEqual([]);
  expect(JSON.stringify(requests)).not.toContain(KEY);
});

test('a host outside the boundaries is asked about first, even where its address is secret', async () => {
  const { url, seen } = await service(() => ({ body: 1 }));
  const { result, resume, stdout } = await calling([['get', {}]], {
    files: contracts({ get: { env: ['HOOK'], http: { url: '${HOOK}' } } }),
    env: { HOOK: `${url}/${KEY}` },
  });
  expect(result.waiting.text).toContain('It connects to 127.0.0.1');
  expect(stdout).not.toContain(KEY);
  expect(seen).toEqual([]);
  expect((await resume('--approve')).code).toBe(0);
  expect(seen.map(({ written }) => written)).toEqual([`/${KEY}`]);
});

test('a request goes through the proxy', async () => {
  const proxy = await service(() => ({ body: 'by proxy' }));
  const { results } = await calling([['get', {}]], {
    files: contracts({ get: { http: { url: 'http://ledger.invalid/m' } } }),
    env: { HTTP_PROXY: proxy.url },
    flags: ['--network', 'ledger.invalid'],
  });
  expect(results).toEqual(['"by proxy"']);
  expect(proxy.seen[0].written).toBe('http://ledger.invalid/m');
});

test('only what is safe is tried again, and never past the time limit', async () => {
  const count = (path) => seen.filter(({ url }) => url.pathname === `/${path}`).length;
  const { url, flags, seen } = await service(({ url: { pathname }, socket }) => {
    if (pathname === '/silent') return undefined;
    if (pathname === '/cut') return void socket.destroy();
    if (pathname === '/busy') return { status: 429, headers: { 'retry-after': '3600' } };
    return count(pathname.slice(1)) > 1
      ? { body: 'ok' }
      : { status: 503, headers: { 'retry-after': '0.1' } };
  });
  const post = (path, more = {}) => ({
    permission: 'write',
    http: { url: `${url}/${path}`, body: { a: 1 }, ...more },
  });
  const tools = {
    flaky: { http: { url: `${url}/flaky` } },
    busy: { http: { url: `${url}/busy` } },
    silent: { http: { url: `${url}/silent` }, timeout: '300ms' },
    order: post('order'),
    put: post('put', { idempotent: true }),
    cut: post('cut'),
  };
  const names = Object.keys(tools);
  const { results } = await calling(
    names.map((name) => [name, {}]),
    { files: contracts(tools), flags },
  );
  const expected = ['"ok"', 'Try again in 1h', 'timeout', 'Look before', '"ok"', 'outcome_unknown'];
  expect(results).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect(['flaky', 'busy', 'order', 'put', 'cut'].map(count)).toEqual([2, 1, 1, 2, 1]);
});

async function pagedTools() {
  const all = Array.from({ length: 25 }, (_, index) => index + 1);
  const { url, flags } = await service(({ url: { pathname, searchParams } }) => {
    const page = searchParams.get('page');
    const from = page ? (Number(page) - 1) * 10 : Number(searchParams.get('after'));
    const next = from + 10 < all.length ? from + 10 : null;
    const link = next ? `</first>; rel="first", <?after=${next}>; rel="next"` : '';
    const meta = { next: pathname === '/circle' ? 'x' : next, total: all.length };
    return { headers: { link }, body: { data: all.slice(from, from + 10), meta } };
  });
  const paged = (paging, path = '') => ({
    http: { url: `${url}/${path}` },
    paging: { items: 'data', limit: 15, ...paging },
  });
  const files = contracts({
    cursor: paged({ by: 'cursor', param: 'after', next: 'meta.next', total: 'meta.total' }),
    page: paged({ by: 'page' }),
    link: paged({ by: 'link' }),
    circle: paged({ by: 'cursor', next: 'meta.next', limit: 99 }, 'circle'),
    program: { command: ['node', 'pages.mjs', '{page}'], paging: { by: 'page', limit: 15 } },
  });
  files['pages.mjs'] =
    `const p = process.argv[2]; console.log(${JSON.stringify(all)}.slice(p * 10 - 10, p * 10).join().replace(/.*/, '[$&]'))`;
  return { all, files, flags, names: ['cursor', 'page', 'link', 'program'] };
}

test('pages are joined up to the limit, and the note leads to the rest', async () => {
  const { all, names, ...setting } = await pagedTools();
  const calls = names.flatMap((name) => [
    [name, {}],
    [name, { skip: 15 }],
  ]);
  const { results } = await calling([...calls, ['circle', {}]], setting);
  const itemsOf = (text) => JSON.parse(text.slice(text.indexOf('\n')));
  for (const index of [0, 2, 4, 6]) {
    expect(results[index]).toMatch(/^Items 1 to 15\. .* remain: .*"skip": 15/);
    expect(results[index + 1]).toContain('None remain');
    expect([...itemsOf(results[index]), ...itemsOf(results[index + 1])]).toEqual(all);
  }
  expect(results[0]).toContain('10 of 25 remain');
  expect(results[8]).toContain('bad_paging');
});

test('pages may end in a 404 or null, and a list that ends early says so', async () => {
  const { url, flags } = await service(({ url: { pathname, searchParams } }) => {
    if (pathname === '/early') return { body: { data: [1], total: '3' } };
    if (searchParams.get('page') === '1') return { body: { data: [1] } };
    return pathname === '/missing' ? { status: 404 } : { body: { data: null } };
  });
  const paged = (path, paging) => ({
    http: { url: url + path },
    paging: { items: 'data', total: 'total', ...paging },
  });
  const files = contracts({
    missing: paged('/missing', { by: 'page' }),
    nothing: paged('/nothing', { by: 'page' }),
    early: paged('/early', { by: 'cursor', next: 'next' }),
  });
  const calls = ['missing', 'nothing', 'early'].map((name) => [name, {}]);
  const program = ['run_code', { code: 'return tools.early({})' }];
  const { results } = await calling([...calls, program], { files, flags });
  expect(results.slice(0, 2)).toEqual(Array(2).fill('1 item. None remain.\n[1]'));
  expect(results[2]).toMatch(/1 of the 3 items.*not complete/);
  expect(results.at(-1)).toContain('1 of the 3 items');
});

test('a compressed reply is read, and one that is no text is only named', async () => {
  const { url, flags } = await service(({ url: { pathname }, socket }) => {
    const isZip = pathname === '/zip';
    socket.write(`HTTP/1.1 200 OK\r\n${isZip ? 'content-encoding: gzip\r\n' : ''}\r\n`);
    socket.end(gzipSync('水泵'));
  });
  const files = contracts({
    get: { input: { path: 'string，路径' }, http: { url: `${url}/{path}` } },
  });
  const calls = ['zip', 'raw'].map((path) => ['get', { path }]);
  const { results } = await calling(calls, { files, flags });
  expect(results).toEqual(['水泵', expect.stringContaining('not text')]);
});

test('a program gets every page, and long output whole', async () => {
  const { files, flags } = await pagedTools();
  const long = contracts({
    long: { command: ['node', '-p', 'JSON.stringify(Array(90000).fill(7))'] },
  });
  const code = 'return [(await tools.link({})).length, (await tools.long({})).length].join()';
  const { results } = await calling([['run_code', { code }]], {
    files: { ...files, ...long },
    flags,
  });
  expect(results.at(-1)).toContain('25,90000');
});
