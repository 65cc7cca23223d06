description: Turn a folder of meeting notes into one sheet of action items, with checked quotes
input: FOLDER
stages:
  - name: actions
    for_each: "{input}"
    tools: []
    result: |
      List the action items in the attached meeting notes: what someone agreed or was asked to do.
      Invent nothing. If there are none, the list is empty.
    constraints:
      - Write each action in the language of the notes.
      - Where the notes name no owner or no date, write "unknown".
    evidence:
      - schema:
          type: object
          required: [actions]
          additionalProperties: false
          properties:
            actions:
              type: array
              items:
                type: object
                required: [action, owner, due, quote]
                additionalProperties: false
                properties:
                  action: { type: string }
                  owner: { type: string }
                  due: { type: string }
                  quote: { type: string }
      - quotes: "{item}"
        verbatim: [owner, due]
    save: actions.csv
