"""The user's own policies, judged by their own tools."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.check.policies.folder import Batch, batches_without_repeats, write_folder, write_stream
from undry.check.policies.kyverno import NO_RESOURCE, loading_faults, policy_files
from undry.check.policies.verdicts import Verdict, has_conftest_tests, read_conftest, read_policy_reports, read_sarif
from undry.model.problems import InputError
from undry.sources.process import Result, run

CONFTEST = Rule("conftest", "error", "One of your Rego policies objects.")
KYVERNO = Rule("kyverno", "error", "One of your Kyverno policies objects.")
SCANNER = Rule("scanner", "error", "Your scanner objects.")
RULES = (CONFTEST, KYVERNO, SCANNER)

_LAST_LINES = 12


def check(context: CheckContext) -> None:
    if not any(checked.entries for checked in context.checked_apps):
        return
    request, config = context.request, context.config
    for rule, judge, given, configured in (
        (CONFTEST, _conftest, request.conftest, config.conftest),
        (KYVERNO, _kyverno, request.kyverno, config.kyverno),
    ):
        if (given or configured) and context.is_on(rule):
            with context.reporting_errors():
                if not given and not context.services.options.allow_exec:
                    hint = f"pass --{rule.name} {configured[0]} or --allow-exec, since policies can reach the network"
                    raise InputError(f"the {rule.name} policies that undry.yaml names were not run", hint=hint)
                judge(context, [context.files.copy(path) for path in given or configured])
    for command in request.scanners if context.is_on(SCANNER) else ():
        with context.reporting_errors():
            _scan(context, command)


def _conftest(context: CheckContext, policies: list[Path]) -> None:
    batch = Batch(context.checked_apps)
    folder = write_folder(batch, context.new_folder())
    options = [f"--policy={policy}" for policy in policies]
    result = _run_apart(context, ["conftest", "test", "--all-namespaces", "--output=json", *options, folder])
    verdicts = read_conftest(result.stdout)
    if verdicts is None or (result.code and not verdicts):
        raise _failure(context, "conftest", result)
    if not has_conftest_tests(result.stdout):
        hint = "name a rule `deny`, `violation` or `warn`, or start its name with one of those and `_`"
        raise InputError("the conftest policies have no rule that conftest runs", hint=hint)
    _report(context, CONFTEST, batch, verdicts)


def _kyverno(context: CheckContext, paths: list[Path]) -> None:
    policies = _loadable_policies(context, paths)
    # Its report names resources and not files, so one run must not hold two of a name.
    for batch in batches_without_repeats(context.checked_apps):
        stream = write_stream(batch, context.new_folder())
        result = _run_apart(context, ["kyverno", "apply", *policies, f"--resource={stream}", "--policy-report"])
        verdicts = read_policy_reports(result.stdout)
        if result.code and not verdicts:
            raise _failure(context, "kyverno", result)
        if b"Invalid Policies:" in result.stdout or b"Policies Skipped" in result.stdout:
            raise _failure(context, "kyverno", result._replace(stdout=result.stdout.partition(b"apiVersion")[0]))
        if verdicts is None:
            context.notes.add("kyverno gave no report for some apps, as it does when no policy applies")
        _report(context, KYVERNO, batch, verdicts or ())


def _loadable_policies(context: CheckContext, paths: list[Path]) -> list[Path]:
    files = {path: list(policy_files(path)) for path in paths}
    policies = [file for found in files.values() for file in found]
    faults = [f"{path} holds no policy" for path, found in files.items() if not found]
    if not faults:
        (resource := context.new_folder() / "nothing.yaml").write_text(NO_RESOURCE)
        result = _run_apart(context, ["kyverno", "apply", *policies, f"--resource={resource}", "-v", "3"])
        faults = loading_faults((result.stdout + result.stderr).decode(errors="replace"))
    if faults:
        listed = context.files.with_original_paths(context.scrub("\n".join(faults[:_LAST_LINES])))
        hint = "correct them, and keep other files out of their folder. With --scanner, you can give kyverno variables"
        raise InputError(f"kyverno cannot use the policies:\n{listed}", hint=hint)
    return policies


def _scan(context: CheckContext, command: Sequence[str]) -> None:
    batch = Batch(context.checked_apps)
    folder = str(write_folder(batch, context.new_folder()))
    words = [word.replace("{}", folder) for word in command]
    result = run(words if words != list(command) else [*command, folder])
    readings = (read(result.stdout) for read in (read_sarif, read_conftest, read_policy_reports))
    verdicts = next((reading for reading in readings if reading is not None), None)
    if verdicts is None and result.code:
        lines = (result.stdout + b"\n" + result.stderr).decode(errors="replace").splitlines()
        name = Path(command[0]).name
        verdicts = [Verdict("error", name, batch.without_path(line), line) for line in lines if batch.by_file(line)]
    if result.code and not verdicts:
        raise _failure(context, command[0], result)
    _report(context, SCANNER, batch, verdicts or ())


def _run_apart(context: CheckContext, args: Sequence[str | Path]) -> Result:
    """Policies come from the repository and can read the environment, so they get none of the caller's."""
    home = context.new_folder()
    return run(args, cwd=home, env={"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home)})


def _report(context: CheckContext, rule: Rule, batch: Batch, verdicts: Iterable[Verdict]) -> None:
    for verdict in verdicts:
        message = batch.without_path(f"{verdict.policy}: {verdict.message}" if verdict.policy else verdict.message)
        found = batch.by_resource(verdict.resource) if verdict.resource else batch.by_file(verdict.file)
        for checked, entry in found:
            context.add(rule, checked, message, entry, severity=verdict.severity)
        if not found:
            about = f"{verdict.resource}: " if verdict.resource else ""
            context.add(rule, None, about + message, severity=verdict.severity)


def _failure(context: CheckContext, program: str, result: Result) -> InputError:
    output = context.scrub((result.stdout + result.stderr).decode(errors="replace"))
    last_lines = "\n".join(context.files.with_original_paths(output).strip().splitlines()[-_LAST_LINES:])
    return InputError(f"{program} ended with status {result.code}, and gave no usable report:\n{last_lines}".strip())
