import type { Command, Flags } from './command.ts';

const JSON_FLAG: Flags = { json: { help: 'Print JSON' } };

const TASK_FLAGS: Flags = {
  model: {
    value: 'PROVIDER/ID',
    help: 'The model, such as anthropic/claude-sonnet-4-5 or ollama/qwen3',
  },
  'base-url': {
    value: 'URL',
    help: "The provider's address, with its version: http://127.0.0.1:8080/v1",
  },
  check: { value: 'COMMAND', repeats: true, help: 'Evidence: a command that must exit 0' },
  constraint: { value: 'TEXT', repeats: true, help: 'A rule that the model must keep' },
  protect: { value: 'GLOB', repeats: true, help: 'Files that the run may not change' },
  network: { value: 'HOST', repeats: true, help: 'A host that commands may reach' },
  service: {
    value: 'ADDRESS',
    repeats: true,
    help: 'A port or socket of this machine that commands may reach',
  },
  'no-sandbox': { help: 'Run commands with all of your rights' },
  'require-verified': { help: 'Exit 4 for an answer that nothing checked' },
  'no-baseline': { help: "Don't run the checks before the work" },
  autonomy: { value: 'LEVEL', help: 'step, guarded (the default) or auto' },
  'max-steps': { value: 'N', help: 'Stop after this many replies of the model (300)' },
  'max-time': { value: 'TIME', help: 'Stop after this much work, such as 20m (1h)' },
  'max-cost': { value: 'USD', help: 'Stop before spending more (10, where the price is known)' },
  'context-window': { value: 'TOKENS', help: "Override the model's known window" },
  'tool-calls': {
    value: 'KIND',
    help: 'native (the default), or text for a model without tool calls',
  },
  trust: { help: "Let this project's config run code, for this run" },
  profile: { value: 'NAME', help: 'A set of plugins and features from config' },
  handoff: {
    value: 'FILE',
    help: 'When the run ends, write the state of the work there, for a fresh run',
  },
  stdin: { help: 'Wait for piped input, however long it takes to begin' },
  json: { help: 'Print JSON Lines, and nothing else, on stdout' },
};

function taskFlags(...names: string[]): Flags {
  return Object.fromEntries(Object.entries(TASK_FLAGS).filter(([name]) => names.includes(name)));
}

const HEADLESS_ONLY = ['require-verified', 'handoff', 'stdin', 'json'];
const SERVER_FLAGS = taskFlags(
  ...Object.keys(TASK_FLAGS).filter((name) => !HEADLESS_ONLY.includes(name)),
);

export const COMMANDS: Readonly<Record<string, Command>> = {
  run: {
    usage: 'run [TASK]',
    summary: 'Run one task to its end. Piped input is attached as material.',
    words: [0, Number.POSITIVE_INFINITY],
    flags: {
      task: {
        value: 'FILE',
        help: 'A task file: the result, its evidence, constraints and limits',
      },
      ...TASK_FLAGS,
    },
    load: async () => (await import('./commands/run.ts')).run,
  },
  goal: {
    usage: 'goal [TASK]',
    summary: 'Work on a long task in rounds of fresh context, until its evidence holds.',
    words: [0, Number.POSITIVE_INFINITY],
    flags: {
      task: { value: 'FILE', help: 'A task file, which is copied to the folder of the goal' },
      name: { value: 'NAME', help: 'Its folder in .agents/tasks. Alone, continues from there' },
      worktree: { help: 'Work on a git worktree of its own' },
      rollback: { help: 'Take back a round that breaks a check which held before it' },
      ...TASK_FLAGS,
      'max-steps': { value: 'N', help: 'Stop after this many replies, in all rounds (3000)' },
      'max-time': { value: 'TIME', help: 'Stop after this much work, such as 90m (8h)' },
      'max-cost': {
        value: 'USD',
        help: 'Stop before spending more (50, where the price is known)',
      },
    },
    load: async () => (await import('./commands/goal.ts')).goal,
  },
  plan: {
    usage: 'plan TASK',
    summary: 'Interview you, write a task file and a plan, and start the work once you approve.',
    words: [0, Number.POSITIVE_INFINITY],
    flags: {
      name: { value: 'NAME', help: 'Its folder in .agents/tasks (by default, from the task)' },
      template: { value: 'FILE', help: 'A Markdown template for plan.md to fill in' },
      task: { value: 'FILE', help: 'A task file to begin from' },
      ...TASK_FLAGS,
    },
    load: async () => (await import('./commands/plan.ts')).plan,
  },
  resume: {
    usage: 'resume RUN [MESSAGE]',
    summary: 'Go on with a run: answer it, approve it, or tell it something new.',
    words: [1, Number.POSITIVE_INFINITY],
    flags: {
      answer: { value: 'TEXT', help: 'Answer the question that it waits on' },
      approve: { help: 'Approve what it waits on' },
      compact: { help: 'Summarise the conversation into a fresh context first' },
      always: { help: 'With --approve: allow the like in this workspace from now on' },
      'no-start': { help: "With --approve: keep the plan, and don't start its work" },
      accept: { help: 'Add the checks that the model proposed to the contract' },
      deny: { help: 'Deny it; MESSAGE is the reason' },
      wait: { value: 'ID', help: 'Act only if this is still what the run waits for' },
      ...TASK_FLAGS,
    },
    load: async () => (await import('./commands/resume.ts')).resume,
  },
  locate: {
    usage: 'locate TASK',
    summary: 'Say which way of working fits a task, what to leave out, and the command to run.',
    words: [1, Number.POSITIVE_INFINITY],
    flags: {
      record: { value: 'FILE', help: 'Write the choice there, as a decision record' },
      rules: { help: 'Ask no model, even where one is set' },
      model: { value: 'PROVIDER/ID', help: 'The model to ask, once' },
      'base-url': { value: 'URL', help: "The provider's address, with its version" },
      trust: { help: "Use all of this project's config, its model included" },
      ...JSON_FLAG,
    },
    load: async () => (await import('./commands/locate.ts')).locate,
  },
  acp: {
    usage: 'acp',
    summary: 'Serve an editor over the Agent Client Protocol, on stdin and stdout.',
    words: [0, 0],
    flags: SERVER_FLAGS,
    load: async () => (await import('./commands/acp.ts')).acp,
  },
  runs: {
    usage: 'runs',
    summary: "List this workspace's runs, newest first.",
    words: [0, 0],
    flags: {
      all: { help: 'List the runs of every workspace' },
      limit: { value: 'N', help: 'How many to list (50)' },
      ...JSON_FLAG,
    },
    load: async () => (await import('./commands/runs.ts')).runs,
  },
  show: {
    usage: 'show RUN',
    summary: "Show a run's steps and its receipt.",
    words: [1, 1],
    flags: {
      markdown: { help: 'Print the receipt as Markdown, for a pull request' },
      ...JSON_FLAG,
    },
    load: async () => (await import('./commands/show.ts')).show,
  },
  verify: {
    usage: 'verify RUN',
    summary: "Check a run's evidence again, with no model. Exits 0 if it holds, and 4 if not.",
    words: [1, 1],
    flags: { trust: { help: "Let this project's checks run" }, ...JSON_FLAG },
    load: async () => (await import('./commands/verify.ts')).verify,
  },
  undo: {
    usage: 'undo RUN',
    summary: 'Put back the files that a run changed, and keep your later work.',
    words: [1, 1],
    flags: {
      step: { value: 'N', help: 'Go back to the end of this step, and not to the start' },
      'dry-run': { help: 'Only say what would be put back' },
      'skip-conflicts': { help: 'Leave the files that were edited since, and undo the rest' },
      ...JSON_FLAG,
    },
    load: async () => (await import('./commands/undo.ts')).undo,
  },
  fork: {
    usage: 'fork RUN [MESSAGE]',
    summary: 'Branch a new run from a step of another. With a message, it goes on at once.',
    words: [1, Number.POSITIVE_INFINITY],
    flags: {
      step: { value: 'N', help: 'The last step that the branch keeps (by default, all)' },
      restore: { help: 'Also put the files back as they were at that step' },
      ...TASK_FLAGS,
    },
    load: async () => (await import('./commands/fork.ts')).fork,
  },
  context: {
    usage: 'context RUN',
    summary: 'Show what each request held, what it cost, and why a cache broke.',
    words: [1, 1],
    flags: {
      request: { value: 'N', help: 'Show this request in detail (by default, the last)' },
      html: { value: 'FILE', help: 'Write one page that steps through the run' },
      ...JSON_FLAG,
    },
    load: async () => (await import('./commands/context.ts')).context,
  },
  skills: {
    usage: 'skills [QUERY]',
    summary: 'List the skills and prompt commands here, with any problem.',
    words: [0, Number.POSITIVE_INFINITY],
    flags: JSON_FLAG,
    load: async () => (await import('./commands/skills.ts')).skills,
  },
  mcp: {
    usage:
      'mcp [list | add NAME (URL | -- COMMAND) | remove NAME | login NAME | logout NAME | serve]',
    summary: "Use MCP servers, or offer this project's tools as one.",
    words: [0, Number.POSITIVE_INFINITY],
    flags: {
      user: { help: 'add, remove: in your own file, for every project' },
      transport: { value: 'KIND', short: 't', help: 'add: stdio, http or sse (also -t)' },
      env: {
        value: 'NAME=VALUE',
        short: 'e',
        repeats: true,
        help: 'add: a variable for the command (also -e)',
      },
      header: {
        value: "'NAME: VALUE'",
        short: 'H',
        repeats: true,
        help: 'add: a header for the URL (also -H)',
      },
      trusted: { help: 'add: believe what the server says of its tools' },
      port: { value: 'N', help: 'serve: over HTTP and not stdio; 0 takes any free port' },
      host: { value: 'ADDRESS', help: 'serve: where to listen (127.0.0.1)' },
      'allow-host': { value: 'NAME', repeats: true, help: 'serve: a name that clients call it by' },
      ...SERVER_FLAGS,
      trust: { help: "Let this project's config run code, this once" },
      ...JSON_FLAG,
    },
    load: async () => (await import('./commands/mcp.ts')).mcp,
  },
  packs: {
    usage: 'packs [VERB …]',
    summary: 'List packs, or add [SOURCE], update [NAME], remove NAME, create [FOLDER].',
    words: [0, Number.POSITIVE_INFINITY],
    flags: {
      user: { help: 'For you in every project, in place of this project' },
      name: { value: 'NAME', help: 'What to call the pack that is added or created' },
      yes: {
        help: 'Consent to the code of a folder, GIT-URL#REF:FOLDER, npm:PACKAGE or NAME@MARKETPLACE',
      },
      ...JSON_FLAG,
    },
    load: async () => (await import('./commands/packs.ts')).packs,
  },
  tools: {
    usage: 'tools [test [NAME…]]',
    summary: "List every tool with its source, or run the tool contracts' examples with no model.",
    words: [0, Number.POSITIVE_INFINITY],
    flags: {
      approve: { help: 'With test: also run the examples that need approval' },
      ...taskFlags('network', 'service', 'no-sandbox', 'profile', 'trust'),
      ...JSON_FLAG,
    },
    load: async () => (await import('./commands/tools.ts')).tools,
  },
  plugins: {
    usage: 'plugins [VERB NAME]',
    summary: 'List the plugins and built-in features, or enable, disable or remove one.',
    words: [0, 2],
    flags: { ...taskFlags('profile', 'trust'), ...JSON_FLAG },
    load: async () => (await import('./commands/plugins.ts')).plugins,
  },
  trust: {
    usage: 'trust',
    summary: "Let this project's config run code and widen rights, until it changes.",
    words: [0, 0],
    flags: { revoke: { help: 'End the trust, and forget remembered approvals' }, ...JSON_FLAG },
    load: async () => (await import('./commands/trust.ts')).trust,
  },
  init: {
    usage: 'init',
    summary: "Write a short AGENTS.md and config from this project's commands.",
    words: [0, 0],
    flags: JSON_FLAG,
    load: async () => (await import('./commands/init.ts')).init,
  },
  doctor: {
    usage: 'doctor',
    summary: 'Try the config, model, key, window, sandbox and store, and name each fix.',
    words: [0, 0],
    flags: {
      ...taskFlags('model', 'base-url', 'context-window', 'tool-calls', 'no-sandbox', 'trust'),
      'max-time': { value: 'TIME', help: 'Wait no longer than this (2m)' },
      ...JSON_FLAG,
    },
    load: async () => (await import('./commands/doctor.ts')).doctor,
  },
  setup: {
    usage: 'setup',
    summary: 'Choose a model or replace a key, try it, and save it.',
    words: [0, 0],
    flags: { 'base-url': { value: 'URL', help: "An address other than the provider's usual one" } },
    load: async () => (await import('./commands/setup.ts')).setup,
  },
  install: {
    usage: 'install PART',
    summary: 'Install an optional part ahead of its first use: local, or local/MODEL.',
    words: [1, 1],
    flags: {},
    load: async () => (await import('./commands/install.ts')).install,
  },
};
