"""Why a push failed, from what git and the server said."""

import re
from typing import Literal

import msgspec

from undry.model.problems import Code, Problem, UndryError

Reason = Literal["race", "credentials", "protected", "hook", "disk", "atomic", "name", "missing", "network", "unknown"]


class Rejection(msgspec.Struct, frozen=True):
    reason: Reason
    problem: Problem

    @property
    def concerns_one_branch(self) -> bool:
        """Whether the other branches of the same push might be accepted on their own."""
        return self.reason in ("protected", "hook", "name", "unknown")


class RejectedError(UndryError):
    def __init__(self, rejection: Rejection) -> None:
        self.rejection, self.temporary = rejection, rejection.problem.temporary
        super().__init__(rejection.problem.message, hint=rejection.problem.hint, code=rejection.problem.code)


class _Rule(msgspec.Struct, frozen=True):
    reason: Reason
    pattern: str
    message: str
    hint: str
    temporary: bool = False


# The first match wins. Forges enforce protection through hooks, so protection comes before hooks.
_RULES = (
    _Rule(
        "disk",
        r"no space left|disk quota|file too large|out of diskspace|unable to create temporary object|unpacker error",
        "a disk is full or cannot be written",
        "free some space here or on the git server, then run again",
        temporary=True,
    ),
    _Rule(
        "protected",
        r"protected branch|branch (\S+ )?is protected|GH006|GH013|TF402455|can only be modified through"
        r"|permission denied to update branch",
        "the branch is protected",
        "let the pushing account bypass the protection, or hydrate to a staging branch (hydrateTo) and use --pr",
    ),
    _Rule(
        "credentials",
        r"authentication failed|could not read (username|password)|permission denied|permission to \S+ denied"
        r"|returned error: 40[13]|HTTP 40[13]|access denied|invalid username or|not allowed to (push|upload) code"
        r"|write access to repository not granted|insufficient permission|host key verification failed"
        r"|TF401027|TF400813",
        "the credentials were refused or are missing",
        "name a token that may write with --push-token HOST=VARIABLE (--token to read), or set up git's own login",
    ),
    _Rule(
        "hook",
        r"hook declined",
        "a hook on the server declined it",
        "meet the hook's rule, or ask the server's administrator to exempt the branch and refs/notes/hydrator.metadata",
    ),
    _Rule(
        "atomic",
        r"does not support --atomic",
        "the server cannot update a branch and its note in one step",
        "push one ref at a time",
    ),
    _Rule(
        "name",
        r"exists; cannot create|cannot process '\S+' and '\S+' at the same time|currently checked out|hidden ref",
        "the server cannot take a ref of this name",
        "no branch may be a folder of another ('env' and 'env/dev'), or be checked out in the target repository",
    ),
    _Rule(
        "race",
        r"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value|stale info"
        r"|reference already exists|atomic transaction failed|failed to lock|TF401028",
        "another writer moved the branch or its notes first",
        "run again",
        temporary=True,
    ),
    _Rule(
        "missing",
        r"not our ref|unadvertised object|couldn't find remote ref",
        "the server does not have that commit",
        "check the revision; a commit that no branch holds any more may have been deleted",
    ),
    _Rule(
        "missing",
        r"repository (\S+ )?not found|does not appear to be a git repository|returned error: 404|TF401019",
        "the repository does not exist, or these credentials cannot see it",
        "check the URL and the token's access",
    ),
    _Rule(
        "network",
        r"hung up|unexpected disconnect|connection (reset|refused|closed|timed out)|could not resolve|couldn't connect"
        r"|failed to connect|timed out|early eof|rpc failed|empty reply|returned error: (5\d\d|429)|broken pipe"
        r"|unable to access|transfer closed|could not read from remote|bad line length|failed to report status",
        "the connection failed",
        "check the network and the server, then run again",
        temporary=True,
    ),
)
_UNKNOWN = _Rule("unknown", "", "git reported an error", "run again with -v to see the commands", temporary=True)
_NOISE = re.compile(r"hint:|To |Done$|error: failed to push some refs|[ *=]\t|remote:\s*$|.*\(atomic push fail")


def classify(what: str, output: str) -> Rejection:
    """`what` names the attempt, such as "push to env/dev"; `output` is all that git printed."""
    rule = next((rule for rule in _RULES if re.search(rule.pattern, output, re.IGNORECASE)), _UNKNOWN)
    lines = [" ".join(line.split()) for line in output.splitlines() if line.strip() and not _NOISE.match(line)]
    words = "".join(f"\n    {line[:300]}" for line in lines[-12:])
    code = Code.MISSING_CREDENTIALS if rule.reason == "credentials" else Code.OTHER
    problem = Problem(f"{what} failed: {rule.message}{words}", None, rule.hint, rule.temporary, code)
    return Rejection(rule.reason, problem)
