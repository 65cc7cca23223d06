#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { numbered } from './lib/excerpt.mjs';
import { failedSteps } from './lib/failed-steps.mjs';
import { logFiles } from './lib/fetch-logs.mjs';
import { eachLine } from './lib/log-lines.mjs';
import { Refusal } from './lib/refusal.mjs';

/** Characters of log that one call prints. */
const ROOM = 9000;

const USAGE = `Usage: ci-log.mjs FILE [--lines FROM-TO]
       ci-log.mjs URL                  of a run, a pipeline or a job
       ci-log.mjs github [RUN]         by default, the current branch's newest
       ci-log.mjs gitlab [PIPELINE]`;

async function showFailure(path, room) {
  const { failed, count, whole, lines } = await failedSteps(path);
  if (lines === 0) {
    throw new Refusal(
      `${path} is empty. Either no step failed, no job started, or the log has expired.`,
    );
  }
  console.log(`Log: ${path} (${lines} lines)`);
  if (count === 0) {
    console.log(`\nNo step is marked as failed. Lines that look like failures, and the end:`);
    console.log(whole.render(room));
  }
  for (const { name, excerpt } of failed) {
    console.log(`\nFailed step: ${name}\n${excerpt.render(room / failed.length)}`);
  }
  if (count > failed.length) console.log(`\n${count - failed.length} more steps failed.`);
}

async function showLines(path, range) {
  const [from, to] = /^(\d+)-(\d+)$/.exec(range)?.slice(1).map(Number) ?? [];
  if (!(from <= to)) throw new Refusal('--lines takes a range, such as 120-180.');
  let used = 0;
  await eachLine(path, (line) => {
    if (line.number < from) return true;
    used += numbered(line).length + 1;
    console.log(used > ROOM ? `… Go on with --lines ${line.number}-${to}` : numbered(line));
    return used <= ROOM && line.number < to;
  });
  if (used === 0) throw new Refusal(`${path} ends before line ${from}.`);
}

async function main() {
  const options = { lines: { type: 'string' }, help: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [target, id, ...extra] = positionals;
  if (values.help) return console.log(USAGE);
  if (!target || extra.length > 0) throw new Refusal(USAGE);
  if (values.lines) return showLines(target, values.lines);
  const files = logFiles(target, id);
  for (const path of files) await showFailure(path, ROOM / files.length);
}

main().catch((error) => {
  if (!(error instanceof Refusal) && !error.code) throw error;
  console.error(error.message);
  process.exitCode = 2;
});
