// Stands for a program that a team already has. It knows nothing of Waymark.
import { readFileSync } from 'node:fs';

const ledger = JSON.parse(readFileSync(new URL('equipment.json', import.meta.url), 'utf8'));
const id = process.argv[2] ?? '';

function fail(message) {
  console.error(message);
  process.exit(1);
}

if (!/^[A-Z]+-\d{3}$/.test(id)) fail(`BAD_ID ${id}`);
const record = ledger[id] ?? fail(`NOT_FOUND ${id}`);
const summary = `${id} is a ${record.model}. Open work orders: ${record.open_work_orders.length}.`;
console.log(JSON.stringify({ ...record, summary }));
