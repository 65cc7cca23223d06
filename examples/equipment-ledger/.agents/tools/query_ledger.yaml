name: query_ledger
purpose: Static record of one machine, such as PUMP-101. It has no live readings.
input: { equipment_id: string }
returns: { json: "model, commissioned_at, open_work_orders", summary: One line. }
errors:
  BAD_ID: An id is capitals, a dash and three digits, as in PUMP-101.
  NOT_FOUND: The ledger has no such machine. Ask the user for the id on its plate.
permission: read-only
command: [node, ledger.mjs, "{equipment_id}"]
examples:
  - input: { equipment_id: PUMP-101 }
    json: { model: CP-80, commissioned_at: "2019-04-12" }
    contains: WO-2291
  - input: { equipment_id: PUMP-999 }
    error: NOT_FOUND
  - input: { equipment_id: pump 101 }
    error: BAD_ID
