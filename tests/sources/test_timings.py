from unittest import mock

from undry.sources.timings import with_counts


def test_progress_shows_every_half_minute():
    shown, clock = [], mock.Mock(return_value=0)
    with mock.patch("time.monotonic", clock):
        for _ in with_counts(range(8), 8, shown.append):
            clock.return_value += 10
    assert shown == ["4 of 8", "7 of 8"]
