import re

import pytest

from tests.hydrate.world import World, content, plain
from tests.promote.by_hand import LIVE, STAGING


class Production(World):
    """Two apps, whose release `one` is hydrated."""

    def __init__(self, undry, folder, staging):
        super().__init__(undry, folder, plain("cart", LIVE, staging=staging) | plain("till", LIVE, staging=staging))
        self.shas = {"one": self.work.sha()}
        self.push()

    def ship(self, value, *args, apps=("cart", "till"), **options):
        files = {path: text for app in apps for path, text in content(app, value).items()}
        self.shas[value] = self.merge(files, f"Release {value}")
        return self.push(*args, **options)

    def move(self, command, *args):
        return self.run(command, LIVE, "--push", "-o", "json", *args).ok().json()

    def values(self, branch=LIVE):
        return re.findall(r"value: (\S+)", self.server.git("grep", "-h", "value:", branch, "--", "*.yaml"))

    def status(self, *args):
        branches = self.run("status", "-o", "json", *args).ok().json()["branches"]
        return {app["name"]: app for branch in branches for app in branch["apps"]}

    def verify(self):
        for branch in {LIVE, STAGING} & {ref.removeprefix("refs/heads/") for ref in self.server.refs()}:
            self.run("verify", branch).ok()


@pytest.fixture
def staged(undry, tmp_path):
    return Production(undry, tmp_path, STAGING)


@pytest.fixture
def live(staged):
    """Release `two` is live, after `one`."""
    staged.move("promote")
    staged.ship("two")
    staged.move("promote")
    return staged


@pytest.fixture
def direct(undry, tmp_path):
    return Production(undry, tmp_path, None)
