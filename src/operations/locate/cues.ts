/** The wordings that the rules listen for, in English and Chinese. */

/** Gives the words of the task that show it, if any do. */
export type Cue = (text: string) => string | undefined;

/**
 * Commas and line ends part the phrases, and each is a regular expression. English matches whole
 * words, and `…` stands for a few words of the same sentence.
 */
function cue(phrases: string): Cue {
  const choices = phrases
    .trim()
    .split(/\s*[,\n]\s*/)
    .join('|')
    .replaceAll('…', '(?:[^。;!?\\n]{0,40}?)');
  const edge = '(?:(?<![a-z])|(?![a-z]))';
  const pattern = new RegExp(`${edge}(?:${choices})${edge}`);
  return (text) => pattern.exec(text)?.[0].trim() || undefined;
}

const SEVERAL = '(?:two|three|four|five|six|seven|eight|nine|ten|several|[2-9]|1\\d)';
const MANY = '(?:all|every|dozens of|hundreds of|thousands of|[1-9]\\d+)';
const PAPERS =
  '(?:docs|documents?|papers|contracts|manuals|reports|pdfs|policies|specs|tickets|notes)';
const SEVERAL_ZH = '[两二三四五六七八九十几多2-9] ?[个份家篇种款条套位]';
const MANY_ZH = '(?:所有|全部|几十|上百|几百|上千|几千|大量|一堆|历年|历史|[1-9]\\d+ ?多?[份篇个])';

export const ASKS = cue(String.raw`
  ^(?:what|why|how|when|where|which|who|whose|is|are|was|were|does|did|should|do (?:i|we|you))
  ^(?:can|could|would) (?!you), ^(?:explain|define|describe|tell me|teach me|remind me), \?$
  difference between, pros and cons, meaning of, i wonder, any (?:idea|tip|advice)s?, eli5, vs, versus
  ^请问, 多[久长大], 干嘛, (?<![好十这那前])几[次个天点]|第几
  什么, 啥, 为何, 怎么, 怎样, 如何, 哪, 多少, 是否, 是不是, 有没有, 区别, 优缺点, [吗呢]$, 解释, 介绍, 讲讲, 说说, 科普`);

/** A request may have the form of a question. */
export const COURTESY =
  /^(?:(?:hi|hey|please|(?:can|could|would|will) you|i (?:need|want|would like)(?: you)? to|help me|let's)\b|请(?!问)|麻烦你?|能不能|能否|[能可]以?(?=帮)|你|[帮给替]我们?|帮忙|[\s,])+/;

export const CHAT = cue(`
  brainstorm, suggest, recommend, ideas?, poem, haiku, limerick, joke, slogan, story, toast, names for
  an? …(?:e-?mail|message|greeting|tweet|example), ^(?:hello|thanks|translate)
  起…名, 想…(?:名字|点子|标题|口号), 推荐, 建议, 诗, 笑话, 故事, 祝福, 一封, 例子, 你好, 翻译`);

export const CHANGES = cue(`
  fix, add, implement, build, create, write, change, update, modify, edit, refactor, rename, remove
  delete, make, set up, upgrade, bump, debug, replace, optimi[sz]e, deploy, migrate, install, drop
  clean, move, port, merge, push, run, restart, configure, prepare, generate, improve, support, investigate
  补, 推, 清理, 合并, 安装, 生成, 重启, 排查, 解决, 支持, 接入
  修, 改, 加, 实现, 开发, 写, 做, 删, 重构, 升级, 优化, 搭, 部署, 迁移, 替换, 配置, 更新`);

export const CODE = cue(String.raw`
  bugs?, tests?, functions?, class(?:es)?, modules?, endpoints?, api, buttons?, flags?, components?
  scripts?, ci, lint, crash(?:es)?, code, codebase, repo, services?, apps?, packages?, features?
  errors?, broken, wrong, fail(?:s|ed|ing)?, slow, (?:doesn't|not) work\w*, page, server, database
  \w+\.(?:[jt]sx?|py|go|rs|java|sh|c|cpp|rb)
  函数, 接口, 代码, 模块, 测试, 按钮, 页面, 组件, 脚本, 报错, 功能, 服务, 仓库, 崩溃, 异常, 失败, 数据库`);

export const GIVEN = cue(String.raw`
  (?:this|these|those|that)(?! (?:repo|project|codebase|week|month|year)), attached, pasted, below
  the following, here(?: is| are|'s), \w+\.(?:md|txt|pdf|docx?|csv|tsv|xlsx?|json|log), @[\w"]+
  (?:the|my) …(?:(?<!release )notes|transcript|minutes|recording|article|contract|thread|resume|invoices?|draft)
  这(?:[份段篇些张封批句本条几]|个(?:文件|表)), 以下, 下面, 下列, 上面, 附件, 纪要, 记录, 录音, 原文, 笔记, 简历`);

export const REWORKS = cue(`
  summari[sz]e, summary, extract, pull(?: out)?, pick out, turn …into, translate, proofread, condense
  rewrite, rephrase, reword, shorten, polish, tidy, classify, categori[sz]e, label, tag, list, outline
  group, who, action items, key points, takeaways, tl;?dr, boil, table, bullets?, based on, according to, says?
  整理, 总结, 提取, 提炼, 摘, 归纳, 概括, 翻译, 润色, 改写, 校对, 列出, 列成, 抽取, 分类, 待办, 要点, 找出, 挑出, 精简`);

export const COMPUTES = cue(`
  compute, calculate, recalculate, sum, add up, totals?, average, mean, median, percent(?:age|ile)s?
  count, tally, how many, kpis?, sort, de-?dup(?:e|licate), duplicates?, reconcile, pivot, aggregate
  match …against, cross-?check, growth, ratio, 几[次个条], 汇总, 核对
  计算, 算出, 算一?[下算], 统计, 求和, 合计, 总[和额数], 平均, 中位数, 占比, 同比, 环比, 排序, 去重, 对账, 多少[行条个]`);

export const DATA = cue(`
  sheets?, spreadsheets?, excel, xlsx?, csvs?, tsv, json, rows?, columns?, tables?, logs?, data, files
  exports?, records, lines, ledger, orders, sales, numbers, figures, list, folder, per, by
  表, 数据, 日志, 文件, 列, 订单, 销售, 流水, 名单, 成绩, 每个, 各(?![看读写做]), 按`);

export const MECHANICAL = cue(`
  (?:rename|resize|compress|convert|zip|merge|split|delete|move|copy) …(?:all|every|these|\\d+) …(?:files|images|photos|pictures|csvs?|pdfs)
  convert …(?:csv|json|yaml|xml|xlsx|png|jpe?g|utf-8), checksums?, batch, in bulk
  批量, (?:图片|照片|文件)[都全]…(?:转[成为换]|压缩|重命名|改名), (?:转[成为换]|合并)…(?:csv|json|yaml|xml|excel|png|jpg|webp|utf-8)`);

export const PARALLEL = cue(`
  in parallel, separately, independently, concurrently, simultaneously, at the same time, respectively
  side by side, subagents?, fan out, each of (?:the|these|our), one \\w+ (?:per|for each)
  (?:compare|review|audit|read|research|investigate|evaluate|survey|explore) …${SEVERAL} …[a-z]+s
  ${SEVERAL} …each, (?:summari[sz]e|review|read|report on) each
  分别, 并行, 分头, 各自, 同时(?:调研|查|看|读|分析|审|跑|检查), (?:对比|比较|调研|审查|阅读|评估)…${SEVERAL_ZH}, ${SEVERAL_ZH}…各`);

export const LONG = cue(`
  overnight, all night, multi-?(?:day|week), long-(?:running|term), (?:several|many|multiple) sessions
  (?:take|takes|over|for) (?:the next |a few |several |\\w+ )?(?:days|weeks|months), keep \\w+ing
  an? (?:chapter|section|module|part) a (?:day|week), however long, as long as it takes, (?:migrate|port|rewrite) …\\d\\d\\d
  until …(?:all|every|pass(?:es)?|green|done|zero|reach(?:es)?), from scratch, monolith
  (?:migrate|port|rewrite|convert|refactor|translate|move|upgrade) …(?:whole|entire|codebase|all|every)
  通宵, 一整?[夜晚], 长期, 持续, [几数两三][天周]|[几数两三]个月, 直到, 从零, 从头, 跨会话
  (?:整个|整套|整本|全部|所有)…(?:迁移|重写|重构|升级|改成|翻译), (?:迁移|重写|重构)…(?:整个|全部|所有)`);

export const STAGED = cue(`
  then …then, first …then, stages?, phases?, end[- ]to[- ]end(?! test), sign[- ]?off, approv(?:e|al|ed)
  (?:design|plan|outline|research|draft|spec)\\w* …(?:then|followed by), after …review, from …through to, → …→, -> …->
  (?:research|market|industry|feasibility) (?:report|study), white ?paper, (?:new|full|complete) …feature
  先…(?:再|然后), 然后…(?:再|最后), 阶段, 每一?步都?[要需], 审批, (?:确认|评审|审核|通过)[之以]?后, 全流程, 从需求到, (?:调研|研究|行业|可行性)报告, 白皮书`);

export const RECURS = cue(`
  (?:every|each) (?:day|week|month|quarter|morning|night|sprint|release|time|\\w+day), whenever
  daily, weekly, monthly, quarterly, nightly, recurring, routine, as usual, (?:usual|same) (?:way|steps)
  (?:usual|standard) (?:process|procedure), checklist, sop, runbook, like last time
  每个?[天日周月季次逢晚], 定期, 例行, [日周月季]报, 照例, 老规矩, (?:固定|标准|一样的)(?:流程|步骤), 经常要`);

export const LIBRARY = cue(`
  ${MANY} …${PAPERS}, (?:across|search|through|among) …${PAPERS}
  knowledge base, wiki, archives?, handbook, (?:our|the|internal) (?:docs|documentation), literature
  (?:research|market|industry|feasibility) (?:report|study), white ?paper
  ${MANY_ZH}…(?:文档|资料|合同|论文|报告|手册|制度|文献|工单|纪要), 知识库, 文档库, 资料库, 档案, (?:调研|研究|行业)报告`);

export const OURS = cue(`
  our, we, (?:this|the|my) (?:repo|repository|project|codebase|team|company), house style
  conventions?, style guide, brand, glossary
  我们, 咱们, 公司, 团队, 本项目, 这个(?:项目|仓库), 项目[里中的], 规范, 品牌, 术语表`);

export const HAZARD = cue(`
  prod, production, live (?:site|server|database|system), deploy, publish, roll ?(?:out|back), dns
  (?:delete|drop|wipe|purge|truncate|erase|remove) …(?:tables?|database|data|accounts?|users|records)
  (?:delete|wipe|purge|erase|remove|clean up) …(?:backups?|buckets?|branch(?:es)?|files|everything), rm -rf
  force[- ]push, rewrite …history, (?:rotate|revoke|reset) …(?:keys?|credentials|secrets?|passwords?)
  (?:send|e-?mail|text|notify) …(?:customers|clients|users|subscribers|everyone), firewall, irreversible
  (?:rename|overwrite|move) (?:all|every|\\d\\d+) …(?:files|images|photos|pictures), 批量(?:重命名|改名|覆盖|移动)
  ask me (?:first|before), (?:要|等|让)我确认
  (?:issue|process) …refunds?, (?:transfer|wire|pay|charge) …(?:money|funds|invoices?|cards?|vendors?)
  生产, 线上, 正式(?:环境|服|库), 上线, 部署, 发布到, 回滚, 清空, 删库, 强推, 群发, 转账, 打款, 付款, 防火墙, 不可逆
  删…(?:数据|表|账号|用户|备份|分支|文件), (?:数据|表|账号|备份|分支|文件)…删, (?:轮换|更换|吊销)…密钥, 发给…客户, 给…(?:客户|用户)发`);

export const VAGUE = cue(`
  ^(?:fix|improve|optimi[sz]e|clean up|sort out|handle) (?:it|this|that|things|stuff|everything)\\W*$
  make (?:it|this|things|the \\w+) (?:better|nicer|good|work), somehow, not sure, something, whatever
  ^(?:优化|改|弄|处理|搞)一?下\\W?$, 看着办, 随便, 不确定, 没想好, 好一?点, 弄好`);

export const REPORT = cue(
  'report, white ?paper, study, article, essay, [日周月季年]报, 报告, 白皮书, 文章, 综述',
);
export const FEATURE = cue('features?, user stor(?:y|ies), scenarios, 功能, 需求, 特性');
export const ACTIONS = cue('action items?, to-?dos?, follow-?ups, 待办, 行动项');
export const REPAIR = cue(
  'fix, repair, failing, fails, broken, bug, 修复, 修好, 修一下, 报错, 失败',
);

/** Characters. The request stands at one end, and what lies between is pasted material. */
const EACH_END = 600;

/** The text that cues are matched against. */
export function plain(task: string): string {
  const ends =
    task.length > 2 * EACH_END ? `${task.slice(0, EACH_END)}\n${task.slice(-EACH_END)}` : task;
  const text = ends.normalize('NFKC').toLowerCase().replaceAll('’', "'");
  return text.replace(/[^\S\n]+/g, ' ').trim();
}
