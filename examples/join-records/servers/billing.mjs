import * as z from 'zod';
import { orders } from './records.mjs';
import { serveList } from './serve.mjs';

await serveList({
  name: 'list_invoices',
  description: 'Lists the invoice of each order.',
  record: z.object({ order: z.string(), cents: z.number() }),
  records: orders.map(({ order, cents }) => ({ order, cents })),
});
