description: Build a feature from scenarios that you approve, with mutation testing
input: FEATURE
options: { architect: false }
stages:
  - name: specifier
    result: |
      Specify this feature as Gherkin scenarios: {input}

      Read the code and the existing scenarios first, and reuse their steps where they fit. Write a
      new .feature file beside the others, or in features/, in the user's language. Write no code.
      - One behaviour to a scenario, as its user sees it, with concrete values and a name of its own.
      - Cover the usual case, both sides of every limit, and bad input.
      - Add nothing that was not asked for. Where the request leaves an outcome open, use ask_user.
      The user is shown the file and your answer, and approves the scenarios, which then can't be
      changed. Answer with what you assumed, and the table, with every requirement of the request.
    boundaries: { write: ["**/*.feature"] }
    evidence:
      - { scenarios: "**/*.feature", changed: true, draft: true }
      - human: These scenarios are the feature. Once approved, no stage can change them.
    attempts: 5
    freeze: ["**/*.feature", "./{.stryker,stryker}.{conf,config}.*"]

  - name: coder
    result: |
      Make the approved scenarios pass, with the simplest code that really does what they describe.

      Write the step definitions or tests first, and see them fail. They call the product's own code
      and assert on what it gives. Never special-case an example's values. If a scenario is wrong or
      contradicts another, call give_up and say which. Answer with what you built, and the table.
    evidence: [{ scenarios: "**/*.feature", changed: true }]
    checks: true
    attempts: 5

  - name: cleaner
    result: |
      Clean up the code that the coder wrote, and change no behaviour.

      Mend unclear names, repetition, dead code and long functions, in the project's own style. Leave
      other code alone, and weaken no assertion. If it is clean already, change nothing. Answer with
      what you changed, and the table.
    evidence: [{ scenarios: "**/*.feature", changed: true }]
    checks: true

  - name: architect
    when: options.architect
    result: |
      See that the new code has the right place in the project, and change no behaviour.

      Look at which module owns what, which way the imports point, and what is exported. Move or
      split only what this feature added, and add no layer for a need that nobody has. If it fits
      already, change nothing. Answer with what you decided and why, and the table.
    evidence: [{ scenarios: "**/*.feature", changed: true }]
    checks: true

  - name: hardener
    result: |
      Make the tests notice any fault in the code that the earlier stages wrote.

      Answer with the table first: Waymark then plants small faults, called mutants, and sends you
      those that no test noticed. For each, sharpen an assertion or add a test of the behaviour that
      it breaks. Change the product only to remove code that makes no difference. Every answer has
      the table, and says what you have added.

      Add tests of the kind that the mutation tool's config runs. If that is only Cucumber, put them
      in features/NAME.feature.md, with headings for keywords ("# Feature: …", "## Scenario: …") and
      a list item for each step ("* Given …"). They get no row in the table.
    boundaries: { protect: [package.json, .gitignore] }
    evidence:
      - { scenarios: "**/*.feature", changed: true }
      - { mutation: "**", changed: true }
    checks: true
    attempts: 6

  - name: qa
    read_only: true
    result: |
      Check the finished feature against the approved scenarios, trusting no earlier stage's word.

      Follow each scenario from its .feature file through its steps into the product. A defect is a
      step that doesn't do or assert what it says, code that fits only the examples' values, or a
      part that the product's user can't reach. Taste, and wishes beyond the scenarios, are not.
      The coder is sent each of "defects", so give its file, its line and an input that shows it.
      The Markdown table goes in "table".
    evidence:
      - { scenarios: "**/*.feature", changed: true }
      - schema:
          type: object
          required: [table, defects]
          properties:
            table: { type: string }
            defects: { type: array, items: { type: string } }
    objects_when: qa.defects
    back_to: coder
