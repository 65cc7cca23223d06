boundaries:
  # The report is checked against these, so a run must not change them.
  protect: [data/**, .agents/skills/**]
