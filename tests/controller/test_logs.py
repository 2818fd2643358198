import json

from undry.controller.logs import log
from undry.model.problems import Problem


def test_a_password_in_a_url_is_not_logged(capsys):
    log("error", "cannot poll", error=Problem("https://ci:plum-7Gx2@git.example.com/a.git is gone"), tries=2)
    line = json.loads(capsys.readouterr().err)
    assert (line["error"], line["tries"]) == ("https://ci:********@git.example.com/a.git is gone", 2)
