import threading
from types import SimpleNamespace

from undry.controller.workers import render_limiter as turns


def test_a_render_waits_for_its_turn_but_not_for_ever(tmp_path, monkeypatch):
    """The limiters stand for two workers. The first one's render ends only after the second one's."""
    began, other_ran, looks = threading.Event(), threading.Event(), []
    monkeypatch.setattr(turns, "_PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=turns.time.monotonic, sleep=looks.append))

    def render(run):
        with turns.RenderLimiter(tmp_path, jobs=1).turn():
            run()

    slow = threading.Thread(target=render, args=(lambda: began.set() or other_ran.wait(),))
    slow.start()
    began.wait()
    assert not looks

    render(other_ran.set)

    slow.join()
    assert looks
