import * as z from 'zod';
import { orders } from './records.mjs';
import { serveList } from './serve.mjs';

await serveList({
  name: 'list_shipments',
  description: 'Lists the shipment of each order, newest first.',
  record: z.object({ order: z.string(), region: z.string() }),
  records: orders.map(({ order, region }) => ({ order, region })).toReversed(),
});
