result: List the action items in meeting.md. Invent nothing.
evidence:
  - schema: actions.schema.json
  - quotes: meeting.md
    verbatim: [owner, due]
constraints:
  - Where the notes name no owner or no date, write "unknown".
boundaries:
  protect: [meeting.md, actions.schema.json]
stop: { steps: 12, time: 20m }
