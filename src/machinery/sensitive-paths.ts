/** The places that the guard, the sandbox and trust all treat specially. Each may be a folder. */

/** From the workspace's root. */
export const SETTINGS_WITH_HOOKS = ['.claude/settings.json', '.claude/settings.local.json'];

/** From the workspace's root: what can run code or widen rights, and so needs the user's trust. */
export const TRUSTED_PATHS = [
  '.agents/waymark.yaml',
  '.agents/waymark.yml',
  '.agents/plugins',
  '.agents/tools',
  '.agents/packs',
  '.agents/packs.lock.json',
  '.mcp.json',
  ...SETTINGS_WITH_HOOKS,
  '.claude/hooks',
];

/** From a repository's git folder: what makes git run a program, later and outside any sandbox. */
export const GIT_CONTROL_PATHS = ['hooks', 'config', 'config.worktree'];

/** Only root can read these, but in a container a run often is root. */
export const SYSTEM_CREDENTIALS = ['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-'];

/** From the user's home. */
export const CREDENTIAL_PATHS = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker',
  '.netrc',
  '.pgpass',
  '.pypirc',
  '.git-credentials',
  '.vault-token',
  '.password-store',
  '.terraform.d',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.cache/huggingface/token',
  '.config/gcloud',
  '.config/gh',
  '.config/glab-cli',
  '.config/git/credentials',
  '.config/op',
  '.config/google-chrome',
  '.config/chromium',
  '.mozilla',
  '.local/share/keyrings',
  '.claude/.credentials.json',
  '.codex/auth.json',
  'Library/Keychains',
];

/** From the user's home: settings that builds need, which may hold a token among them. */
export const SETTINGS_WITH_TOKENS = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.bunfig.toml',
  '.gitconfig',
  '.cargo/config.toml',
  '.config/git/config',
  '.config/pip/pip.conf',
  '.config/pnpm/rc',
  '.config/uv/uv.toml',
  '.gradle/gradle.properties',
  '.m2/settings.xml',
  '.pip/pip.conf',
];

const SECRET_NAMES = ['.git', ...CREDENTIAL_PATHS, ...SETTINGS_WITH_TOKENS];
const SECRET_FILE =
  /\/(\.env(rc|\.(?!example|sample)[^/]+)?|id_(rsa|ecdsa|ed25519)|[^/]+\.(pem|key))$/i;

export function looksSecret(name: string): boolean {
  const path = `/${name.replaceAll('\\', '/')}`;
  return (
    SECRET_FILE.test(path) || SECRET_NAMES.some((secret) => `${path}/`.includes(`/${secret}/`))
  );
}
