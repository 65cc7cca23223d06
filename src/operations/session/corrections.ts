/** Tells from the wording alone that a person is correcting the same point again. */

/** How many messages back the first correction may lie. */
const REACH = 4;
/** Characters. A correction shows in how a message begins. */
const OPENING = 200;

/** These say by themselves that it has come up before. */
const ONCE_MORE = [
  /\bI (?:already|just) (?:told you|said)\b/i,
  /\bI told you\b/i,
  /\bhow many times do I\b/i,
  /\byou(?:'ve| have)? (?:did|done) it again\b/i,
  /\bstill (?:wrong|broken|fail(?:s|ing)|not (?:right|working|fixed)|(?:doesn't|does not) work)\b/i,
  /\bwrong again\b/i,
  /\b(?:as|like) I (?:said|mentioned|asked)\b|\bsorry to (?:repeat|ask again)\b/i,
  /\bstill (?:not quite|isn't (?:quite )?right)\b/i,
  /(?:之前|前面|刚才)(?:说|提)[过到了]|还是不太[对行]/,
  /(?:还是|仍然|依然)(?:不对|不行|错的?|报错|没改|没修好)/,
  /又错了|(?:我都|都|不是)(?:跟你)?说[过了]|说了多少[遍次]|再说一[遍次]/,
];

/** A wish for something other than what was done. */
const POLITE = [
  /^(?:actually|sorry|hmm+|almost|not quite)\b/i,
  /\b(?:instead|rather than|I meant|I(?:'d| would) (?:rather|prefer)|please (?:don't|do not|stop))\b/i,
  /\b(?:is|are|it's|that's|I) still\b|\bstill (?:uses?|ha(?:s|ve)|shows?|says?|returns?)\b/i,
  /^(?:其实|不好意思|抱歉)|我的意思是|不太对|好像不对|而不是|改回|请(?:不要|别)|(?:好像|似乎|怎么)还是/,
];

const CORRECTING = [
  ...ONCE_MORE,
  ...POLITE,
  /^(?:no|nope|wrong|stop)(?:[,.!:;，]|\s+[-–—])(?!\s*(?:thanks|thank you|that's (?:all|fine|ok)))/i,
  /\b(?:that|this|it)(?:'s| is) (?:wrong|incorrect|not (?:right|correct|what I))\b/i,
  /\bI (?:said|asked (?:you|for)|didn't ask)\b/i,
  /\byou(?:'re| are)? (?:forgot|missed|ignored|broke|still)\b/i,
  /^(?:不对|错了|不是|不行|不)(?:[，,。！!\s啊吧的]|$)/,
  /你[搞弄写改理]解?错|不是这样|不是我要的|我说的是|我要的是|你(?:又|忘了|漏了)/,
];

/** Words that any two corrections share. */
const COMMON = new Set(
  (
    'the and not you this that with for from into have has had was are but use using used please ' +
    "don't doesn't isn't it's that's should must need want wanted instead again still now just " +
    'could would can thanks thank sorry actually think looks like seems rather prefer than they ' +
    'what all any its there here make put keep change file code one also too wrong nope stop'
  ).split(' '),
);
const COMMON_HAN =
  /麻烦|谢谢|能不能|可以|好像|应该|不要|不是|不对|这个|那个|这里|一下|文件|代码|改成|[的了是用要不别请把在我你吧啊还又就都]/g;

/** `earlier` are the person's messages before this one, oldest first. */
export function isSecondCorrection(earlier: readonly string[], message: string): boolean {
  const now = openingOf(message);
  if (!matches(CORRECTING, now)) return false;
  const before = earlier.slice(-REACH).map(openingOf);
  const topics = topicsOf(now);
  // "Still wrong" names no point, so it can only mean the last one.
  const isBare = matches(ONCE_MORE, now) && topics.size <= 1;
  if (isBare && matches(CORRECTING, before.at(-1) ?? '')) return true;
  return before.some((one) => matches(CORRECTING, one) && !topicsOf(one).isDisjointFrom(topics));
}

function openingOf(message: string): string {
  return message.trim().slice(0, OPENING).replaceAll('’', "'");
}

function matches(patterns: readonly RegExp[], text: string): boolean {
  return patterns.some((pattern) => pattern.test(text));
}

/** English words without a plural's s, and Chinese in pairs of characters. */
function topicsOf(text: string): Set<string> {
  const rest = CORRECTING.reduce((left, pattern) => left.replace(pattern, ' '), text).toLowerCase();
  const words = (rest.match(/[a-z][\w']{2,}/g) ?? []).filter((word) => !COMMON.has(word));
  const pairs = rest.replace(COMMON_HAN, ' ').matchAll(/(?=(\p{Script=Han}{2}))/gu);
  return new Set([
    ...words.map((word) => word.replace(/s$/, '')),
    ...pairs.map(([, pair = '']) => pair),
  ]);
}
