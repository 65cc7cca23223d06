import { MOST_STEPS } from './failed-steps.mjs';
import { printable } from './log-lines.mjs';
import { download, run, runJson } from './programs.mjs';
import { Refusal } from './refusal.mjs';

const GITHUB_URL =
  /^https:\/\/(?<repo>\w[\w.-]*\/[\w.-]+\/[\w.-]+)\/actions\/runs\/(?<id>\d+)(?:\/attempts\/(?<attempt>\d+))?(?:\/job\/(?<job>\d+))?\/?(?:[?#].*)?$/;
const GITLAB_URL =
  /^(?<repo>https?:\/\/[\w.:-]+\/[\w./-]+?)\/-\/(?:pipelines\/(?<id>\d+)|jobs\/(?<job>\d+))(?:[/?#].*)?$/;
const FAILED = ['failure', 'timed_out', 'startup_failure'];

/** The files that hold the target's logs, fetched if need be. */
export function logFiles(target, id) {
  if (id !== undefined && !(/^\d+$/.test(id) && ['github', 'gitlab'].includes(target))) {
    throw new Refusal('Name one file or URL, or github or gitlab and a number.');
  }
  if (target === 'github') return fromGithub({ id });
  if (target === 'gitlab') return fromGitlab({ id });
  if (GITHUB_URL.test(target)) return fromGithub(GITHUB_URL.exec(target).groups);
  if (GITLAB_URL.test(target)) return fromGitlab(GITLAB_URL.exec(target).groups);
  if (!/^https?:/.test(target)) return [target];
  throw new Refusal(
    'The URL must be of a run, pipeline or job: …/actions/runs/N, …/-/pipelines/N or …/-/jobs/N.',
  );
}

const option = (name, value) => (value ? [`--${name}`, value] : []);

function fromGithub({ repo, id, attempt, job }) {
  const where = [...option('attempt', attempt), ...option('repo', repo)];
  const view = (what, name) =>
    download('gh', ['run', 'view', ...what, '--log-failed', ...where], name);
  if (job) return [view(['--job', job], `github-job-${job}`)];
  return (id ? [id] : failedRuns()).map((each) => view([each], `github-run-${each}`));
}

/** Only of the branch's newest commit that has runs: an older failure may be mended by now. */
function failedRuns() {
  const branch = run('git', ['branch', '--show-current']).trim();
  if (!branch) throw new Refusal("No branch is checked out. Name the run's number or URL.");
  const runs = runJson('gh', [
    'run',
    'list',
    '--branch',
    branch,
    '--json',
    'databaseId,conclusion,headSha',
  ]);
  const failed = runs.filter(
    (each) => each.headSha === runs[0].headSha && FAILED.includes(each.conclusion),
  );
  if (failed.length === 0) {
    throw new Refusal(
      `No run has failed for the newest commit of ${branch}. Name a run's number or URL.`,
    );
  }
  return firstFew(
    failed.map((each) => String(each.databaseId)),
    'runs',
  );
}

function fromGitlab({ repo, id, job }) {
  const where = option('repo', repo);
  const jobs = job ? [job] : failedJobs([...option('pipeline-id', id), ...where]);
  return jobs.map((each) =>
    download('glab', ['ci', 'trace', each, ...where], `gitlab-job-${each}`),
  );
}

function failedJobs(args) {
  const pipeline = runJson('glab', ['ci', 'get', '--output', 'json', ...args]);
  const failed = (pipeline.jobs ?? []).filter(
    (job) => job.status === 'failed' && !job.allow_failure,
  );
  if (failed.length === 0) {
    const state = printable(`Pipeline ${pipeline.id} (${pipeline.status})`);
    throw new Refusal(`${state} has no failed job. If a child pipeline failed, name its URL.`);
  }
  return firstFew(
    failed.map((job) => String(job.id)),
    'jobs',
  );
}

function firstFew(ids, kind) {
  if (!ids.every((id) => /^\d+$/.test(id)))
    throw new Refusal(`The failed ${kind} have no numbers. Name one by its URL.`);
  if (ids.length > MOST_STEPS)
    console.log(`${ids.length} ${kind} failed. These are the first ${MOST_STEPS}.\n`);
  return ids.slice(0, MOST_STEPS);
}
