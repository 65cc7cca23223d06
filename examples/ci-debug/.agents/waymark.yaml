boundaries:
  # The script may be approved to leave the sandbox, so a run must not change it.
  protect: [.agents/skills/**]
