/** Runs in the browser. The run's text reaches the page only through `textContent` and `title`. */

const byId = (id) => document.getElementById(id);
const xray = JSON.parse(byId('data').textContent);
const { requests, kinds } = xray;

/** Pixels that a block needs to show its label. */
const LABEL_WIDTH = 44;

const number = (value) => value.toLocaleString('en');
const share = (part, whole) => `${Math.round((100 * part) / (whole || 1))}%`;
const money = (cost) => (cost === null ? 'unknown' : `$${cost.toFixed(cost && cost < 1 ? 4 : 2)}`);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const isBreak = (request) => request.prefixBreak || request.cacheMiss;

let shown = xray.firstShown;

function fill(texts) {
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Rounds as the command does, so that both give the same figures. */
function blocksOf({ span, tokens }) {
  const blocks = xray.blocks.slice(...span);
  const scale = tokens / blocks.reduce((sum, block) => sum + block.tokens, 0);
  let estimated = 0;
  return blocks.map(({ kind, label, tokens: estimate }) => {
    const before = Math.round(estimated * scale);
    estimated += estimate;
    return { kind, label, tokens: Math.round(estimated * scale) - before };
  });
}

function byKind(blocks) {
  const totals = new Map(kinds.map((kind) => [kind, { kind, label: kind, tokens: 0 }]));
  for (const { kind, tokens } of blocks) totals.get(kind).tokens += tokens;
  return [...totals.values()];
}

function draw(chart, className, outline) {
  const path = document.createElementNS(chart.namespaceURI, 'path');
  path.setAttribute('class', className);
  path.setAttribute('d', outline);
  chart.append(path);
}

/** One column a request, with gaps where there are few enough to tell apart. */
function columns(heights) {
  const gap = requests.length > 120 ? 0 : 0.06;
  return heights.map((height, at) => `M${at + gap} 0V${height}H${at + 1 - gap}V0Z`).join('');
}

function drawCharts() {
  const [sizes, costs] = [byId('sizes'), byId('costs')];
  const peak = greatest(requests.map(({ tokens }) => tokens));
  const top = peak * 1.06;
  sizes.setAttribute('viewBox', `0 0 ${requests.length} ${top}`);

  // Each kind is drawn in front of the taller stack that includes the next one.
  const totals = requests.map((request) => byKind(blocksOf(request)));
  const heights = requests.map(({ tokens }) => tokens);
  for (const [index, kind] of [...kinds.entries()].reverse()) {
    draw(sizes, kind, columns(heights));
    for (const at of heights.keys()) heights[at] -= totals[at][index].tokens;
  }

  const marks = (field) =>
    requests.map((one, at) => (one[field] ? `M${at} 0V${top}` : '')).join('');
  draw(sizes, 'broken', marks('prefixBreak'));
  draw(sizes, 'missed', marks('cacheMiss'));
  const levels = requests.map(({ attention }, at) => `${at} ${attention} ${at + 1} ${attention}`);
  draw(sizes, 'attention', `M${levels.join(' ')}`);

  const dearest = greatest(requests.map(({ cost }) => cost ?? 0));
  costs.setAttribute('viewBox', `0 0 ${requests.length} 100`);
  draw(costs, 'system', columns(requests.map(({ cost }) => (100 * cost) / (dearest || 1))));
  fill({
    peak: `up to ${number(peak)}`,
    dearest: dearest ? `up to ${money(dearest)}` : money(xray.usage.cost),
  });
}

function showBar(id, blocks, labelledFrom = Number.POSITIVE_INFINITY) {
  const pieces = blocks.map(({ kind, label, tokens }) => {
    const piece = element('div', { className: kind, title: `${label}: ${number(tokens)} tokens` });
    piece.style.flexGrow = tokens;
    piece.classList.toggle('edged', tokens >= labelledFrom / 10);
    // Of a path, the name says most.
    if (tokens >= labelledFrom) piece.append(element('p', {}, label.replace(/\S*\/(?=\w)/g, '')));
    return piece;
  });
  byId(id).replaceChildren(...pieces);
}

function showTable(id, blocks, total) {
  const rows = blocks.map(({ kind, label, tokens }) => {
    const cells = [label, number(tokens), share(tokens, total)];
    return element(
      'tr',
      { className: kind, title: label },
      ...cells.map((text) => element('td', {}, text)),
    );
  });
  byId(id).replaceChildren(...rows);
}

function prefixOf({ step, prefixBreak, cacheMiss }) {
  if (prefixBreak) return { className: 'broken', textContent: `Broken: ${prefixBreak}` };
  if (cacheMiss) return { className: 'missed', textContent: `Kept, but not cached: ${cacheMiss}` };
  return { className: '', textContent: step === 1 ? 'New' : 'Kept' };
}

function show(step) {
  shown = Math.min(Math.max(step, 1), requests.length);
  const request = requests[shown - 1];
  const { model, tokens, cached, output, cost, window: size, attention } = request;
  fill({
    title: `Request ${number(shown)} of ${number(requests.length)}`,
    model,
    tokens: number(tokens),
    cached: share(cached, tokens),
    output: number(output),
    cost: money(cost),
    line: number(attention),
    filled: `${share(tokens, size)} of ${number(size)} tokens`,
  });
  Object.assign(byId('prefix'), prefixOf(request));

  const blocks = blocksOf(request);
  const totals = byKind(blocks);
  showBar('used', totals);
  showBar('blocks', blocks, (tokens * LABEL_WIDTH) / byId('blocks').clientWidth);
  showTable('kinds', totals, tokens);
  showTable(
    'largest',
    blocks.toSorted((a, b) => b.tokens - a.tokens).slice(0, kinds.length),
    tokens,
  );

  const full = Math.max(size ?? attention, tokens);
  byId('used').style.width = `${(100 * tokens) / full}%`;
  byId('attention').style.left = `${(100 * attention) / full}%`;
  byId('reused').style.width = `${Math.min(100, (100 * cached) / tokens)}%`;
  byId('cursor').style.left = `${(100 * (shown - 1)) / requests.length}%`;
  byId('cursor').style.width = `${100 / requests.length}%`;
  byId('step').value = shown;
}

function nextBreak() {
  return (requests.slice(shown).find(isBreak) ?? requests.find(isBreak))?.step ?? shown;
}

function point({ buttons, clientX }) {
  const { left, width } = byId('charts').getBoundingClientRect();
  if (buttons === 1) show(Math.ceil(((clientX - left) / width) * requests.length));
}

function press(event) {
  const steps = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 1, End: requests.length };
  const step = event.key.toLowerCase() === 'b' ? nextBreak() : steps[event.key];
  if (step === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(step);
}

function listen() {
  byId('step').max = requests.length;
  byId('step').oninput = ({ target }) => show(target.valueAsNumber);
  byId('back').onclick = () => show(shown - 1);
  byId('on').onclick = () => show(shown + 1);
  byId('jump').onclick = () => show(nextBreak());
  byId('jump').disabled = !requests.some(isBreak);
  byId('charts').onpointerdown = point;
  byId('charts').onpointermove = point;
  document.onkeydown = press;
}

function describeTotals({ usage, asides }) {
  if (requests.length === 0) return 'The model has answered no request of this run.';
  const { input, cached, output, cost } = usage;
  const purposes = [...new Set(asides.map(({ purpose }) => purpose))].join(', ');
  const facts = [
    `${number(input)} tokens in, ${share(cached, input)} cached`,
    `${number(output)} out`,
    `cost ${money(cost)}`,
    ...(purposes ? [`including requests for ${purposes} (${asides.length})`] : []),
  ];
  return facts.join(' · ');
}

fill({ run: xray.run, task: xray.task, totals: describeTotals(xray) });
if (requests.length > 0) {
  document.querySelector('main').hidden = false;
  drawCharts();
  listen();
  show(shown);
}
