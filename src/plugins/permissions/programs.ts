/** What is known about programs. A row's key lists the programs that it is about. */

import { names, table } from './arguments.ts';

/** They change nothing and run nothing, whatever their arguments. */
export const READ_ONLY = new Set(
  names(`
    cat tac head tail nl wc cut tr paste join comm cmp diff column fold fmt rev expand od hexdump
    strings grep egrep fgrep jq ls stat du df basename dirname realpath readlink pwd cd pushd popd
    echo seq expr true false : sleep exit which type whereis whoami id groups uname nproc
    uptime free locale printenv md5sum sha1sum sha256sum sha512sum shasum cksum`),
);

/** They are read-only unless they are given one of these options. */
export const READ_ONLY_WITHOUT = table({
  rg: '--pre --hostname-bin',
  fd: '-x -X --exec --exec-batch',
  sort: '-o --output --compress-program',
  tree: '-o -R',
  file: '-C --compile',
  base64: '-o --output',
  printf: '-v',
});

export const FIND_EFFECTS = /^-(delete|exec|execdir|ok|okdir|fprint0?|fprintf|fls)$/;

/** Their arguments are text, or names of files that they don't open. */
export const OPENS_NO_FILES = new Set(
  names('echo printf test [ basename dirname export which type cd pushd mkdir touch'),
);

/** Their first operand is a pattern or a program, unless an option gives that. */
export const PATTERN_FIRST = new Set(names('grep egrep fgrep rg sed awk jq'));

/** `--version` alone makes these read-only. */
export const TOOLCHAINS = new Set(
  names('node npm python pip git go cargo rustc gcc clang make java ruby docker gh'),
);

export interface Writer {
  /** Which operands it changes. */
  readonly operands?: 'all' | 'last' | 'after the first';
  /** It changes its operands only with one of these options. */
  readonly given?: string;
  /** The options whose value it writes to. */
  readonly into?: string;
  /** Its other options that take a value. */
  readonly valued?: string;
}

export const WRITERS = table<Writer>({
  'rm rmdir unlink shred trash tee': { operands: 'all' },
  mkdir: { operands: 'all', valued: '-m --mode' },
  'touch truncate': { operands: 'all', valued: '-r --reference -d --date -t -s --size' },
  'cp mv ln': { operands: 'last', into: '-t --target-directory' },
  install: { operands: 'last', into: '-t --target-directory', valued: '-m -o -g' },
  rsync: { operands: 'last', valued: '-e --exclude --include' },
  'chmod chown chgrp': { operands: 'after the first' },
  'sed perl': { operands: 'after the first', given: '-i --in-place' },
  sort: { into: '-o --output' },
  unzip: { into: '-d' },
  curl: { into: '-o --output --output-dir -D --dump-header -c --cookie-jar' },
  wget: { into: '-O --output-document -P --directory-prefix -o' },
});

export const REMOVERS = new Set(names('rm rmdir unlink shred trash'));

const ADMINISTERS = 'changes the system';
const SIGNS_IN = 'acts with your credentials';
const PUBLISHES = 'publishes, or changes an account at a registry';

/** What can't work in the sandbox, or shouldn't. The value says what the program does. */
export const LEAVERS = table({
  'sudo doas su pkexec': "runs with another user's rights",
  'mkfs mke2fs mkswap fdisk sfdisk parted wipefs blkdiscard diskutil mount umount swapon swapoff':
    'changes disks',
  'shutdown reboot halt poweroff systemctl service launchctl crontab modprobe iptables nft ufw':
    ADMINISTERS,
  'useradd userdel usermod groupadd passwd chsh visudo': ADMINISTERS,
  'ssh scp sftp ssh-add ssh-copy-id gh glab aws gcloud gsutil az kubectl': SIGNS_IN,
  'vercel netlify flyctl heroku sendmail': SIGNS_IN,
  'docker docker-compose podman nerdctl': 'controls containers outside the sandbox',
});

/** The same, for programs of which only some subcommands do it. */
export const LEAVING_VERBS = table<readonly [verbs: string, does: string]>({
  'npm pnpm yarn bun': [
    'publish unpublish deprecate dist-tag owner access token login adduser',
    PUBLISHES,
  ],
  'cargo gem': ['publish push yank owner login', PUBLISHES],
  'twine poetry uv hatch flit pdm': ['publish upload', PUBLISHES],
  'mvn gradle gradlew': ['deploy publish', PUBLISHES],
  'terraform tofu pulumi helm wrangler firebase': [
    'apply destroy import up install upgrade uninstall rollback deploy',
    SIGNS_IN,
  ],
  'apt apt-get dnf yum apk zypper snap brew port pipx': [
    'install reinstall add remove uninstall del purge autoremove update upgrade dist-upgrade',
    ADMINISTERS,
  ],
});

/** The options that take a value and may come before a subcommand. */
export const BEFORE_VERB = table({
  git: '-C -c --git-dir --work-tree --namespace --config-env',
  npm: '--prefix -C -w --workspace --registry --loglevel --cache --userconfig',
  pnpm: '-C --dir -F --filter --registry',
  'yarn bun': '--cwd --registry',
  'uv poetry': '-C --directory --project --cache-dir',
  pip: '--python --cache-dir --proxy',
  'cargo go': '-C -Z --config --color',
  'docker podman': '-H --host -c --context --config',
  'kubectl helm': '-n --namespace --context --kubeconfig',
  'gh glab': '-R --repo',
});

export const CURL_VALUED = `-A -b -c -C -d -D -e -E -F -H -K -m -o -r -T -u -U -w -x -X -y -Y -z
  --user-agent --cookie --cookie-jar --data --data-raw --data-binary --data-urlencode --json --form
  --dump-header --referer --header --config --max-time --connect-timeout --output --output-dir
  --range --upload-file --user --write-out --proxy --noproxy --request --retry --retry-delay
  --cacert --cert --key --resolve --unix-socket`;

export const WGET_VALUED = `-O -o -P -i -t -T -U -e --output-document --directory-prefix --header
  --post-data --post-file --user-agent --tries --timeout`;
