"""Failures that no patch can fix: another bot's job, a secret, a policy, a job that reports on others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.kernel.signals.kinds import EXPECTATION, NO_SUCH_NAME
from bot.kernel.signals.log import Log
from bot.kernel.signals.rule import Finding, Rank

REPORTS_ON_OTHERS = "the job only reports the results of other jobs"

_PULL = r"\b(?:prs?|pull[ -]requests?|merge requests?)\b"
_CREDENTIAL = r"(?:token|secret|credentials?|password|(?:api|access|private|ssh|deploy|license)[ _-]?key)"
_VARIABLE = (
    r"(?-i:\b(?:[A-Z][A-Z\d_]*_(?:TOKEN|SECRET|PASSWORD|CREDENTIALS|PAT)"
    r"|[A-Z\d_]*(?:API|ACCESS|SECRET|PRIVATE|SSH|DEPLOY|SIGNING|LICENSE)_KEY(?:_ID)?)\b)"
)
_ABSENT = r"(?:not (?:been )?(?:set|provided|supplied|configured|found)|missing|required|empty|must be set)"
_CHANGELOG = r"(?:change ?log|changesets?|news ?(?:fragments?|entry|file)|release[ -]notes?)"


@dataclass(frozen=True)
class Obstacle:
    reason: str
    says: str
    """Searched for in the failure's messages, in any case."""
    runs: str = "(?!)"
    """Searched for in the name of the action, or the command, of the step that failed."""


_SECRET = Obstacle(
    "a secret is missing or was refused",
    rf"input required and not supplied: \S*(?:{_CREDENTIAL}|key|app-id)|bad credentials|\beneedauth\b"
    rf"|{_VARIABLE}\W{{0,3}}(?:(?:env\w*|var\w*|secret|is|was|has|or \w+)\W+){{0,4}}{_ABSENT}"
    rf"|(?:missing|\bno|please (?:set|provide)|must (?:set|provide)|keyerror:)\W+(?:\w+\W+){{0,4}}{_VARIABLE}"
    r"|username and password required|password required|parameter token or opts\.auth is required"
    r"|(?:could not load|unable to locate) credentials|credentials could not be loaded"
    r"|api_key client option must be set|(?:incorrect|invalid|no) (?:x-)?api[ _-]key(?: provided|\W*$)"
    r"|could not read username for|permission denied \(publickey|authentication failed for 'http"
    r"|ssh-private-key argument is empty|invalid or non-existent authentication|trusted publishing exchange"
    r"|no existing credentials found|--token\W+but it's missing|provide at least one bottoken"
    r"|necessary to set a \w+_token|account payments have failed|spending limit needs"
    r"|token required because|codecov token (?:not found|is required)|must specify exactly one of .workload",
)
_PERMISSION = Obstacle(
    "the job lacks a permission that only a person should grant",
    r"resource not accessible by|permission to \S+ denied|write access to repository not granted"
    r"|github actions is not permitted to|refusing to allow an? (?:github|oauth) app|protected branch"
    r" (?:update failed|hook declined)"
    r"|denied: (?:installation not allowed|permission_denied|requested access)"
    r"|release failed with status: 40[13]|not allowed to deploy to|get pages site failed"
    r"|unable to get actions_id_token_request|(?:advanced security|code scanning) (?:must be|is not) enabled",
)
_ACCESS = (_SECRET, _PERMISSION)
"""These count even when a test or a program reports them."""

_OTHERS = (
    *_ACCESS,
    Obstacle(
        "a secret is missing or was refused",
        rf"(?<!unexpected )(?<!expected )\b{_CREDENTIAL}\W+"
        rf"(?:(?:is|was|are|has|input)\W+)?(?:{_ABSENT}|expired)"
        rf"|\b(?:missing|no) (?:\w+ )?(?:(?:auth\w*|access|api|github|npm) token|credentials|api key)\b",
    ),
    Obstacle(
        "the check is about the pull request's title or description",
        rf"{_PULL}(?:'s)? (?:title|description|body)|(?:title|description) of (?:the|this|your) {_PULL}",
        r"semantic-pull-request|(?:pr|pull-request)-(?:title|lint|name)|conventional-pr",
    ),
    Obstacle(
        "the check is about commit messages or their sign-off",
        r"signed-off-by|\bsign-?off\b.{0,20}(?:missing|required)|(?:missing|no) sign-?off|not signed[ -]off"
        r"|\bdco\b|commit (?:messages?|subjects?|titles?)\b.{0,60}(?:must|should|not |invalid|too long)"
        r"|(?:invalid|bad) commit message|\[(?:subject|type|header|scope|body|footer)-(?:empty|case|enum"
        r"|max-\S+|full-stop)\]|(?:unsigned|unverified|fixup|merge) commits? (?:found|are not|is not)",
        r"commitlint|gitlint|\bdco\b|commit-message|\bcz check|block-fixup",
    ),
    Obstacle(
        "the check is about the pull request's labels, reviews or state",
        rf"{_PULL}.{{0,60}}\b(?:label(?:s|l?ed)?|milestone|a draft|work in progress|linked issue)\b"
        rf"|\blabels?\b.{{0,60}}{_PULL}|label error\. requires|(?:missing|no) required labels?"
        r"|do[ -]not[ -]merge|contributor license agreement|sign(?:ed)? the cla\b"
        r"|(?:needs?|requires?) (?:at least )?\w+ (?:more )?(?:approv(?:als?|ing)|reviews?)\b"
        r"|branch name.{0,60}(?:must|should|not |invalid)",
        r"required-labels|label-check|enforce-label|check-labels?|cla-assistant|contributor-assistant",
    ),
    Obstacle(
        "the check asks for a link to a ticket, which is the author's to give",
        r"\b(?:no|missing|(?:must|should|does not) (?:contain|include|have|reference)(?: an?)?)(?: valid)?"
        r" (?:jira (?:issue|ticket|key)|ticket (?:id|number|reference)|issue (?:key|reference))",
        r"jira-(?:lint|check)|find-issue-key|ticket-check|linked-issue",
    ),
    Obstacle(
        "the check asks for a changelog entry, which is the author's to write",
        rf"\b(?:add|missing|no|needs?|requires?|include|update)\b(?: \w+){{0,3}} {_CHANGELOG}"
        rf"|{_CHANGELOG}\S*(?: \w+){{0,3}} (?:missing|required|not (?:been )?(?:updated|modified|changed))",
        r"changelog-(?:enforcer|check)|towncrier\W+check|changeset status",
    ),
    Obstacle(
        REPORTS_ON_OTHERS,
        r"required to succeed jobs failed|\b(?:one or more|some|required|dependent|upstream|previous|needed)"
        r"(?: \w+){0,3} (?:jobs?|workflows?)(?: \w+){0,2} (?:failed|did not (?:succeed|pass)|cancell?ed)"
        r"|not all (?:\w+ )?jobs|\bjob \S+ (?:failed|did not succeed|(?:status|result)\W+(?:was )?failure)"
        r"|^exit 1: process completed",
        r"alls-green|wait-on-check|wait-for-(?:check|status|workflow)|merge-gatekeeper|workflow-conclusion"
        r"""|["' ](?:failure|cancelled)["']? +(?:!?==?|-ne) +["']?(?:success|failure)""",
    ),
    Obstacle(
        "it is another bot's job",
        r"dependabot encountered|auto.?merge is not (?:allowed|enabled)|enablepullrequestautomerge",
        r"^(?:github/dependabot-action|dependabot/|renovatebot/|actions/(?:stale|labeler|first-interaction"
        r"|add-to-project|deploy-pages)|release-drafter/|[\w-]+/release-please|codecov/|coverallsapp/"
        r"|peter-evans/|anthropics/claude-code|[\w-]+/[\w-]*(?:auto-?merge|auto-approve|backport|auto-assign))"
        r"|^(?:dessant/|crowdin/|slackapi/|actions-cool/|changesets/action|[\w-]+/(?:fork-sync|[\w-]*-comment))"
        r"|^gh pr (?:merge|review|comment|edit)",
    ),
)
_UPDATER = re.compile(r"updater \| |.{0,20}Dependabot encountered |.{0,9}~ starting update ~")
_GETS_CODE = re.compile(
    r"(?i)checkout|download-artifact|\bgit (?:clone|fetch|init)\b|repo clone|Run \./|docker "
)
_MOVED = re.compile(
    r"(?is)(?:\bclon(?:e|ing)\b|ls-remote|(?:environment for|git repository) `?http)(?:(?!\bpush\b).){,800}?"
    r"(?:could not read username|npm \S+ fatal: authentication failed)"
)
"""Git also asks who you are when a dependency's repository has moved, and a patch can mend its address."""
_STEP = "##[group]Run "


def obstacle(causes: Sequence[Finding], log: Log, job: Sequence[str]) -> str | None:
    """Why no patch can fix these causes. `log` holds the failed steps, and `job` every line."""
    # What a dependency updater prints about the project's packages is no failure of this commit.
    if any(_UPDATER.match(line) for line in log.lines[:50]) or any(map(_UPDATER.match, log.lines[-50:])):
        return "it is another bot's job"
    if _MOVED.search("\n".join(log.lines[-200:])):
        return None
    if sure := [finding for finding in causes if _is_about_code(finding)]:
        reasons = [None if _only_mentions(each) else _said(_ACCESS, each) for each in sure]
        return reasons[0] if all(reasons) else None
    said = (_said(_OTHERS, finding) for finding in causes)
    steps = [line.removeprefix(_STEP) for line in log.lines if line.startswith(_STEP)]
    ran = [next((o.reason for o in _OTHERS if re.search(o.runs, step, re.I)), None) for step in steps]
    if reason := next(filter(None, said), None) or (ran[0] if ran and all(ran) else None):
        return reason
    is_about_workflow = any(
        finding.tool in ("actions", "shell") or finding.kind == "infra" for finding in causes
    )
    return "the job never reads the repository" if _has_no_code(job) and not is_about_workflow else None


def _has_no_code(job: Sequence[str]) -> bool:
    """Only the whole log of an Actions job can show that it checks nothing out."""
    is_whole = any(line.startswith("Prepare all required actions") for line in job[:200])
    return is_whole and not any(map(_GETS_CODE.search, job))


def _is_about_code(finding: Finding) -> bool:
    """Whether a test failed, or a tool or a stack points into the repository."""
    if finding.rank == Rank.TEST or (finding.rank == Rank.TOOL and finding.tool not in ("actions", "log")):
        return True
    return any(frame.owner == "repository" and frame.line for frame in finding.frames)


def _only_mentions(finding: Finding) -> bool:
    """Whether any secret in the message is just a value that a test compares, a name, or a key."""
    if finding.code == "KeyError":
        return "environ" not in (finding.statement or "")
    text = f"{finding.code} {finding.message}".lower()
    return bool(EXPECTATION.search(text) or NO_SUCH_NAME.search(text))


def _said(obstacles: Sequence[Obstacle], finding: Finding) -> str | None:
    text = f"{finding.code}: {finding.message}" if finding.code else finding.message
    return next((each.reason for each in obstacles if re.search(each.says, text, re.I)), None)
