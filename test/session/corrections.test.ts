import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSecondCorrection } from '../../src/operations/session/corrections.ts';

const offers = (said) => isSecondCorrection(said.slice(0, -1), said.at(-1));

test.each([
  ['No, use tabs', 'I said tabs, not spaces'],
  ['That’s wrong, the dates are in UTC', 'Add a test too', 'No! Every date is UTC'],
  ['You forgot the null check', "It's still broken"],
  ['不对，日期应该用北京时间', '我说的是北京时间'],
  ['错了，不要改测试', '你又改了测试'],
  ['不是这样，返回空列表', '还是不对'],
  ['Could you use tabs instead?', 'Sorry, I still see spaces. Tabs, please'],
  ['Actually, the dates should be UTC', 'As I mentioned, could we keep the dates in UTC?'],
  ["I'd prefer pnpm", 'Thanks! The script still uses npm rather than pnpm'],
  ['不好意思，我的意思是用北京时间', '好像还是 UTC，麻烦用北京时间'],
])('the same point: %j, %j', (...said) => expect(offers(said)).toBe(true));

test.each([
  ['Use tabs', 'No, use tabs everywhere'],
  ['No, use tabs', 'No, the function is called parse'],
  ['No, use tabs', 'Good. Now convert the tabs in docs too'],
  ['Fix the login', 'It is still broken'],
  ['No, keep the cache', 'No, thanks, the cache is fine'],
  ['No tests cover the parser', 'No errors in the parser now'],
  ['No, use tabs', 'a', 'b', 'c', 'd', 'I said tabs'],
  ['不对，日期应该用北京时间', '不对，函数应该叫 parse'],
  ['这个是不是缓存的问题？', '是不是该清理缓存？'],
  ['不是很急，先看看缓存', '不是很确定缓存的作用'],
  ['不错，日期对了', '再把日期显示出来'],
  ['Could you add a parser?', 'Could you test the parser, please?'],
  ['Actually, could you use tabs?', 'Actually, could you rename parse?'],
  ['其实，麻烦加个缓存', '其实，麻烦写个文档'],
])('no offer: %j, %j', (...said) => expect(offers(said)).toBe(false));

test('a first correction is never a second one', async () => {
  const property = fc.asyncProperty(fc.string({ unit: 'grapheme' }), async (text) => {
    expect(isSecondCorrection(['Fix the login'], `No, still wrong: ${text}`)).toBe(false);
  });
  await fc.assert(property, { seed: 5 });
});
