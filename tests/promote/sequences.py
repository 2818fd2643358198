"""Seeded sequences of dry changes, hydrations, promotions, rollbacks, holds and edits, compared with a model.

    python -m tests.promote.sequences --sequences 1000

After every step, each path on the sync branch must hold what the model says. After every command that ran to its end,
so must the staging branch, and merging it must give exactly its files. Some commands lose a race to another step just
before their push, and some die before or after one of their pushes. A third of the servers take no atomic push.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from msgspec.structs import replace

from tests.hydrate.world import content, hydrated_app
from tests.promote import by_hand
from tests.promote.by_hand import LIVE, STAGING
from tests.support.repos import URL, Repo, make_repo
from undry.hydrate.planning.policy import Policy
from undry.hydrate.remote.servers import Server
from undry.model.options import Options
from undry.model.problems import InputError
from undry.operations.hold import hold
from undry.operations.hydrate import HydrateRequest, hydrate
from undry.operations.moves import MoveRequest
from undry.operations.promote import promote
from undry.operations.rollback import rollback
from undry.operations.verify import VerifyRequest, verify
from undry.sources.services import Services

# The last one comes and goes, and nobody edits it.
APPS = ("cart", "till", "sale")
MOVE = MoveRequest(branch=LIVE, push=True)
COMMANDS = {"ship": 5, "hydrate": 1, "promote_all": 2, "promote_one": 2, "roll_back": 3, "hold": 2, "release": 2}
BY_HAND = {"change": 1, "merge": 2, "squash": 2, "revert": 1, "edit": 1, "copy_folder": 1}
NEED_STAGING = {"promote_all", "promote_one", "merge", "squash", "copy_folder"}
STEPS = 8


class Killed(BaseException):
    pass


class Model:
    """Values by app. An app that is absent has none."""

    def __init__(self):
        self.dry = dict.fromkeys(APPS, "v0")
        self.hydrated, self.live, self.held = dict(self.dry), dict(self.dry), set()
        # For each time that an app's live value changed: that value, after those that rollbacks would pass through.
        self.trails = {app: [("v0",)] for app in APPS}

    def go_live(self, values, held=None):
        self.held = self.held if held is None else held
        for app, value in values.items():
            if value and value != self.live.get(app):
                again = [it for it in self.trails[app] if it[-1] == value and app in self.held]
                self.trails[app].append(again[-1] if again else (*self.trails[app][-1], value))
        self.live = {app: value for app, value in (self.live | values).items() if value}

    def previous(self, app):
        return next((value for value in reversed(self.trails[app][-1]) if value != self.live.get(app)), None)

    def promote(self, apps=APPS):
        self.go_live({app: self.hydrated.get(app) for app in apps if app not in self.held})

    def keep_held(self):
        """A hold on a removed app keeps it until a hydration after the release."""
        self.hydrated |= {app: self.live[app] for app in self.held if app not in self.hydrated}

    @property
    def staged(self):
        return self.hydrated | {app: self.live[app] for app in self.held}


class Sequence:
    def __init__(self, folder, seed, *, is_staged):
        self.random, self.model, self.is_staged = random.Random(seed), Model(), is_staged
        self.work, self.server = Repo(folder / "work"), Repo(folder / "server.git")
        self.options = Options(directory=self.work.path, repo_map={URL: self.server.path}, cache_dir=folder / "cache")
        self.is_atomic = self.random.random() > 1 / 3
        self.log, self.states, self.values = [], {}, 0
        # Whether the staging branch has followed all that happened on the sync branch.
        self.is_settled = True

    def run(self):
        if not self.is_atomic:
            self.server.git("config", "receive.advertiseAtomic", "false")
        self.check()
        for _ in range(STEPS):
            self.step()
        if not any(value.startswith("edit") for value in self.model.live.values()):
            with Services(replace(self.options, cache=False)) as services:
                verdicts = verify(services, VerifyRequest(LIVE)).verdicts
            assert {it.status for it in verdicts} == {"ok"}, verdicts

    def step(self, *, is_rival=False):
        weights = {name: it for name, it in (COMMANDS | BY_HAND).items() if self.is_staged or name not in NEED_STAGING}
        [name] = self.random.choices(list(weights), list(weights.values()))
        trouble = self.random.choice(["race", "kill", "", "", "", ""]) if name in COMMANDS and not is_rival else ""
        app = self.random.choice(APPS[:2] if name in ("edit", "copy_folder") else APPS)
        self.log.append(f"{'(rival) ' * is_rival}{name} {app} {trouble}".strip())
        getattr(self, name)(app, *([trouble] if name in COMMANDS else []))
        self.check()

    def check(self):
        model, found, held = self.model, {LIVE: {}, STAGING: {}}, set()
        branches = [LIVE, STAGING] if self.is_staged else [LIVE]
        lines = self.server.git("grep", "-E", 'value: |"hold":', *branches)
        for branch, app, value in re.findall(r"(?m)^(\S+):(\w+)/manifest.yaml: +value: (\S+)", lines):
            found[branch][app] = value
        held = set(re.findall(rf'(?m)^{LIVE}:undry.index: +"(\w+)"', lines))
        assert (found[LIVE], held) == (model.live, model.held), (found, held, vars(model))
        tip, *tree = self.server.git("rev-parse", LIVE, *(f"{it}^{{tree}}" for it in branches[1:])).split()
        self.states[tip] = dict(model.live), set(model.held)
        if self.is_staged and self.is_settled:
            assert found[STAGING] == model.staged, (found, vars(model))
            assert [by_hand.merged_tree(self.server)] == tree

    def call(self, operation, app, trouble):
        """The status of the branch, or `refused`, or `killed`."""
        real, deaths = Server.push, [self.random.randrange(2 if self.is_atomic else 7)]

        def die_if_due():
            deaths[0] -= 1
            if trouble == "kill" and deaths[0] < 0:
                self.log.append("(killed)")
                raise Killed

        def push(*args):
            if trouble == "race" and not rivals:
                rivals.append(True)
                with mock.patch.object(Server, "push", real):
                    self.step(is_rival=True)
            die_if_due()
            real(*args)
            die_if_due()

        rivals = []
        try:
            options = replace(self.options, apps=(app,) if app else ())
            with mock.patch.object(Server, "push", push), mock.patch("time.sleep"), Services(options) as services:
                [branch] = operation(services).branches
        except Killed:
            self.is_settled = False
            return "killed"
        except InputError:
            return "refused"
        assert branch.status in ("pushed", "current", "stale"), branch
        self.is_settled = not rivals and branch.status != "stale"
        return branch.status

    def move(self, operation, app, trouble, *, is_possible):
        """Whether it took effect."""
        outcome = self.call(operation, app, trouble)
        assert (outcome != "refused") == bool(is_possible()), outcome
        # One that had nothing to change on the sync branch counts as having run before its rival.
        return outcome != "refused" and (self.is_settled or self.server.sha(LIVE) not in self.states)

    def change(self, app):
        self.values += 1
        if app == "sale" and self.model.dry.pop(app, None):
            files = {f"apps/{app}.yaml": None}
        else:
            # Sometimes an earlier value returns.
            self.model.dry[app] = f"v{self.random.choice([self.values] * 4 + [0])}"
            definition = hydrated_app(app, LIVE, staging=STAGING if self.is_staged else None)
            files = content(app, self.model.dry[app]) | {f"apps/{app}.yaml": definition}
        self.work.commit(files)
        self.work.push(self.server, "main")

    def ship(self, app, trouble):
        self.change(app)
        self.hydrate(app, trouble)

    def hydrate(self, _, trouble=""):
        request, model = HydrateRequest(policy=Policy(prune=True), push=True), self.model
        dry = dict(model.dry)
        outcome = self.call(lambda services: hydrate(services, request), None, trouble)
        if outcome in ("killed", "stale") or not (self.is_settled or self.is_staged):
            self.hydrate(None)
            return
        model.hydrated = dry
        model.keep_held()
        if not self.is_staged:
            model.promote()

    def promote_all(self, _, trouble):
        if self.move(lambda services: promote(services, MOVE), None, trouble, is_possible=lambda: True):
            self.model.keep_held()
            self.model.promote()

    def promote_one(self, app, trouble):
        model = self.model
        if self.move(
            lambda it: promote(it, MOVE), app, trouble, is_possible=lambda: app in model.live | model.hydrated
        ):
            model.keep_held()
            model.promote([app])

    def roll_back(self, app, trouble):
        model, value = self.model, self.model.previous(app)
        if self.move(lambda services: rollback(services, MOVE), app, trouble, is_possible=lambda: value):
            model.go_live({app: value}, model.held | {app})
            model.keep_held()

    def hold(self, app, trouble):
        model = self.model
        if self.move(lambda services: hold(services, MOVE), app, trouble, is_possible=lambda: app in model.live):
            model.held.add(app)
            model.keep_held()

    def release(self, app, trouble):
        model, app = self.model, min(self.model.held, default=app)
        if self.move(lambda it: hold(it, MOVE, release=True), app, trouble, is_possible=lambda: app in model.live):
            model.held.discard(app)
            model.keep_held()

    def merge(self, app, way=by_hand.merge):
        if not self.is_settled:
            self.hydrate(app)
        way(self.server)
        self.model.promote()

    def squash(self, app):
        self.merge(app, by_hand.squash)

    def revert(self, _):
        if state := self.states.get(self.server.sha(f"{LIVE}~")):
            by_hand.revert(self.server)
            self.model.go_live(dict.fromkeys(APPS) | state[0], set(state[1]))
            self.is_settled = False

    def edit(self, app):
        self.values += 1
        text = self.server.read(LIVE, f"{app}/manifest.yaml")
        by_hand.edit(self.server, f"{app}/manifest.yaml", re.sub(r"value: \S+", f"value: edit{self.values}", text))
        self.model.go_live({app: f"edit{self.values}"})
        self.is_settled = False

    def copy_folder(self, app):
        if self.is_settled:
            by_hand.copy_folder(self.server, app)
            self.model.go_live({app: self.model.staged[app]})
            self.is_settled = False


def prepare(folder, *, is_staged):
    """A checkout and its server, with the first release live."""
    staging = STAGING if is_staged else None
    files = {f"apps/{app}.yaml": hydrated_app(app, LIVE, staging=staging) for app in APPS}
    work = make_repo(folder / "work", files | {k: v for app in APPS for k, v in content(app, "v0").items()})
    shutil.rmtree(work.bare(folder / "server.git") / "hooks", ignore_errors=True)
    first = Sequence(folder, 0, is_staged=is_staged)
    first.hydrate(None)
    if is_staged:
        first.merge(None)


def run_sequences(root, seeds):
    """Returns how often each kind of step was taken."""
    counts = Counter()
    for is_staged in (False, True):
        prepare(root / f"start-{is_staged}", is_staged=is_staged)
    for seed in seeds:
        is_staged = seed % 5 != 0
        folder = shutil.copytree(root / f"start-{is_staged}", root / str(seed))
        sequence = Sequence(folder, seed, is_staged=is_staged)
        try:
            sequence.run()
        except Exception as error:
            error.add_note(f"seed {seed}: {', '.join(sequence.log)}")
            raise
        counts.update(line.split()[0] for line in sequence.log)
        shutil.rmtree(folder)
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sequences", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(dict(run_sequences(Path(scratch), range(given.first_seed, given.first_seed + given.sequences))))
