description: Plan a change, explore the code, and make it once you approve, with a review
input: TASK
stages:
  - name: plan
    agent: planner
    read_only: true
    result: |
      Sketch how to make this change: {input}

      Look only as far as you need to see its shape. If the wish can be read in two ways that lead
      to different work, ask the user.

      Under "steps", give the steps as you see them now. Under "questions", give one to four things
      that must be known about the code first, such as who calls what changes, how it is tested, or
      what does the like already. Each goes to an explorer of its own, so make each stand alone,
      and let no two overlap.
    evidence:
      - schema:
          type: object
          required: [steps, questions]
          properties:
            steps: { type: array, minItems: 1, items: { type: string } }
            questions:
              { type: array, minItems: 1, maxItems: 4, items: { type: string, minLength: 1 } }

  - name: explore
    agent: explore
    read_only: true
    for_each: { answer: plan.questions }
    result: |
      Answer this one question from the code: {item}

      Others have the sketch's other questions. Reply briefly, with the path and line of each fact,
      and say if you found something that makes the sketch wrong. What is under .agents/tasks is
      notes about this work, and no part of the code.

  - name: approval
    agent: planner
    read_only: true
    result: |
      Write the final plan for this change, from the sketch and what the explorers found: {input}

      The user approves it, and a worker then follows it. Reply in Markdown, in the user's language
      and within a page: what will be true afterwards; the steps in order, each with its files; the
      tests that will show it; what stays as it is; and the risks. Write what nobody knows yet as
      [OPEN: the question], and do not guess.
    save: "{folder}/plan.md"
    freeze: ["{folder}/plan.md"]
    evidence: [{ human: Make the change by this plan. }]

  - name: work
    agent: worker
    result: |
      Make this change, by the approved plan of the stage "approval": {input}

      Add or update the tests that the plan names. Ask the user if an open point is in your way, or
      if the plan turns out wrong in a way that they would care about. If a review sent the work
      back, your earlier changes are still in the files: mend what it found, or say why it is
      mistaken.

      Reply with what the whole change now does, what you ran, and where you left the plan.
    checks: true

  - name: review
    agent: reviewer
    read_only: true
    result: |
      Review the work on this change: {input}

      Read the files that the stage "work" changed, with `git diff` where there is a repository, and
      do not take its account on trust. Does it do all that the user asked and the approved plan
      says, and nothing else? Does it break a caller, or fail on empty, large or bad input? Would
      its tests fail without it?

      Under "checked", say what you looked at. Under "objections", list only faults that must be
      mended, each with its path, its line and a case that shows it. Any objection sends the work
      back, so taste is none.
    save: "{folder}/review.json"
    evidence:
      - schema:
          type: object
          required: [checked, objections]
          properties:
            checked: { type: array, minItems: 1, items: { type: string } }
            objections: { type: array, items: { type: string, minLength: 1 } }
    objects_when: review.objections
    back_to: work
