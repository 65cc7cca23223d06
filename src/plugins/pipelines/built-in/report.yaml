description: Write a report from the files here, with a quote behind each sentence
input: TOPIC
# No stage can write or run a command, so none can make a source of its own.
stages:
  - name: research
    agent: explore
    tools: [read, grep, glob, ask_user, give_up]
    read_only: true
    result: |
      Find the sources for this report: {input}

      Sources are the text files in this folder, and never your own knowledge or anything under
      .agents/tasks. Search with several wordings, read what you find, and look also for what speaks
      against the obvious answer.

      Reply with the questions that the report must answer; each useful file, with its path, its
      date if it has one and what it offers; and what you looked for in vain. If no file bears on
      the topic, call give_up.
    save: "{folder}/research.md"

  - name: evidence
    tools: [read, grep, glob, give_up]
    read_only: true
    result: |
      Read the sources that the research names, and map the evidence for this report: {input}

      Reply in Markdown, with no preamble: a heading for each question, and under it a list of
      findings. A finding is one sentence that says no more than its quote does. Quote whole
      statements, with their figures and their reservations. Where sources disagree, list both.
      Where none answers, write [OPEN: what is unknown].

      ## How did sales go?
      - Sales in the north rose to 1,200 units.[^1]
      - [OPEN: No source gives the figure for the south.]

      [^1]: notes/q3.md: "Sales rose to 1,200 units in the north"
    save: "{folder}/evidence.md"
    evidence: [{ quotes: "**", footnotes: true }]

  - name: outline
    tools: []
    result: |
      Outline this report from the evidence map: {input}

      The user will approve the outline before anything is written, so keep it to a page, in their
      language. Give the title, the reader, the length and the main conclusion. Then give each
      section in order, with its point in one line and the findings that carry it. End with the
      disagreements and the open points. Plan no section that has no evidence.
    save: "{folder}/outline.md"
    evidence: [{ human: Write the report to this outline. }]

  - name: draft
    tools: [read, grep, glob, give_up]
    read_only: true
    result: |
      Write the report to the approved outline, in the user's language: {input}

      Reply with the report alone, in Markdown, the conclusion first and the footnotes last. Take
      the footnotes from the evidence map, and read a source if you need another. Say no more than
      the quotes do, and give their figures as they are, with no sums of your own. A conclusion or
      a recommendation says that it is one, and cites the quotes that it rests on. Leave out
      sentences that only lead in or over, and keep claims out of the headings. Show where sources
      disagree, and keep each open point as [OPEN: what is unknown].
    save: "{folder}/report.md"
    evidence: [{ quotes: "**", footnotes: true }]

  - name: checklist
    agent: reviewer
    tools: [read, grep, glob]
    read_only: true
    result: |
      Check the draft of this report: {input}

      A program has found each quote in its source. Check what it can't, and read around the quotes
      that the conclusion rests on:
      1. Each sentence, and each heading, says no more than its quotes do.
      2. No quote is taken out of its context, or from a source that a later one overrides.
      3. The draft follows the approved outline, and answers what the user asked.
      4. The disagreements and open points of the evidence map are in it.

      Under "checked", say in a line for each point what you found. Under "objections", list only
      what would mislead a reader, each with the sentence and how to mend it. Any objection sends
      the draft back, so style is none.
    save: "{folder}/checklist.json"
    evidence:
      - schema:
          type: object
          required: [checked, objections]
          properties:
            checked: { type: array, minItems: 4, items: { type: string } }
            objections: { type: array, items: { type: string, minLength: 1 } }
    objects_when: checklist.objections
    back_to: draft
