result: >
  Billing has the invoices, and shipping has the region that each order went to. Write the sum of
  the invoices for each region to totals.json, as an object from region to cents.
evidence:
  - run: node check.mjs
boundaries:
  write: [totals.json]
stop: { steps: 12, time: 10m }
