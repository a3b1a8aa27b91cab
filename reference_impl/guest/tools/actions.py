"""GitHub Actions: workflows, runs, jobs and their logs."""

from reference_impl.guest import jsontext, rules
from reference_impl.guest.api import Either, Rest, as_text
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.shapes import Choice, Field, Shape, String
from reference_impl.guest.tools.common import (
    DIRECTION,
    FLAG,
    ID,
    LENGTH_0_255,
    LENGTH_1_255,
    PAGING,
    REF_1_255,
    REPO,
    REPO_PATH,
    STRING,
    TEXT_1_100,
    TEXT_1_255,
)

_WORKFLOW_PATH = REPO_PATH + "/actions/workflows/{workflow_id}"
_RUN_PATH = REPO_PATH + "/actions/runs/{run_id}"
_JOB_PATH = REPO_PATH + "/actions/jobs/{job_id}"
_RUN = (
    *REPO,
    Field("run_id", ID, "A run's `id` from `get_workflow_runs`, not its `run_number`.", required=True),
)
_JOB = (*REPO, Field("job_id", ID, "A job's `id` from `get_workflow_run_jobs`.", required=True))
_DEBUG_LOGGING = Field("enable_debug_logging", FLAG, "Write debug logs this time.")
_RUN_STATUSES = [
    *("completed", "action_required", "cancelled", "failure", "neutral", "skipped", "stale"),
    *("success", "timed_out", "in_progress", "queued", "requested", "waiting", "pending"),
]


def _as_json_string(body: bytes) -> str:
    return jsontext.encode(as_text(body))


TOOLS = (
    Tool(
        "trigger_workflow",
        Access.DESTRUCTIVE,
        "Start a workflow that has a `workflow_dispatch` trigger.",
        Rest("POST", _WORKFLOW_PATH + "/dispatches"),
        (
            *REPO,
            Field(
                "workflow_id",
                String(LENGTH_1_255, (rules.workflow,)),
                "The workflow's file name without a directory, such as `ci.yml`, or its ID as a string.",
                required=True,
            ),
            Field("ref", REF_1_255, "Branch or tag to run it on.", required=True),
            Field(
                "inputs", Shape({"type": "object"}, (rules.json_text,)), "Values of the workflow's inputs."
            ),
        ),
    ),
    Tool(
        "get_workflow_runs",
        Access.READ,
        "List workflow runs, newest first. To check a pull request's CI, filter by its `head_sha`.",
        Either(
            "workflow_id", Rest("GET", _WORKFLOW_PATH + "/runs"), Rest("GET", REPO_PATH + "/actions/runs")
        ),
        (
            *REPO,
            Field(
                "workflow_id",
                String(LENGTH_0_255, (rules.workflow,)),
                "One workflow's file name, such as `ci.yml`, or its ID as a string. Omit for all workflows.",
            ),
            Field("actor", TEXT_1_100, "Login of who started the run."),
            Field("branch", TEXT_1_255, "Branch that it ran on."),
            Field("event", TEXT_1_100, "What triggered it, such as `push` or `pull_request`."),
            Field("status", Choice(STRING | {"enum": _RUN_STATUSES}), "Its status or conclusion."),
            Field(
                "created", TEXT_1_100, "A date or range, such as `>=2026-01-31` or `2026-01-01..2026-01-31`."
            ),
            Field("exclude_pull_requests", FLAG, "Leave each run's `pull_requests` list empty."),
            Field("check_suite_id", ID, "ID of the check suite that it belongs to."),
            Field("head_sha", TEXT_1_100, "Full SHA of the commit that it ran on."),
            *PAGING,
        ),
    ),
    Tool(
        "get_workflow_run_jobs",
        Access.READ,
        "List a run's jobs with the result of each step.",
        Rest("GET", _RUN_PATH + "/jobs"),
        (
            *_RUN,
            Field(
                "filter", Choice(STRING | {"enum": ["latest", "all"]}), "The latest attempt's jobs, or all."
            ),
            *PAGING,
        ),
    ),
    Tool(
        "get_job_logs",
        Access.READ,
        "Get a job's whole log as one string. It can be long, so first find the job that failed.",
        Rest("GET", _JOB_PATH + "/logs", _as_json_string),
        _JOB,
        redirect_hosts=("*.blob.core.windows.net",),
        raw_output=True,
    ),
    Tool(
        "get_workflow_run_artifacts",
        Access.READ,
        "List a run's artifacts with their sizes and expiry. It does not download them.",
        Rest("GET", _RUN_PATH + "/artifacts"),
        (*_RUN, Field("name", TEXT_1_255, "Keep only artifacts with exactly this name."), DIRECTION, *PAGING),
    ),
    Tool(
        "rerun_failed_workflow_run_jobs",
        Access.DESTRUCTIVE,
        "Run a finished run's failed jobs again, with the jobs that depend on them.",
        Rest("POST", _RUN_PATH + "/rerun-failed-jobs"),
        (*_RUN, _DEBUG_LOGGING),
    ),
    Tool(
        "rerun_workflow_job",
        Access.DESTRUCTIVE,
        "Run one finished job again, with the jobs that depend on it.",
        Rest("POST", _JOB_PATH + "/rerun"),
        (*_JOB, _DEBUG_LOGGING, Field("enable_debugger", FLAG, "Turn on the debugger this time.")),
    ),
)
