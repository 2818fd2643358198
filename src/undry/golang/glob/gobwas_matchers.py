"""The matchers that gobwas/glob 0.2.3 compiles a pattern to. Their shortcuts decide which files Argo CD deploys."""

from collections.abc import Sequence

from undry.golang.glob.engine import CharacterSet, GlobError

_MAX_STEPS = 500_000
VARIABLE = -1

# Where the first match in a text starts, and the lengths it can have.
Found = tuple[int, Sequence[int]] | None


class Memo(dict[tuple[int, str], bool]):
    """What one search has decided so far, which keeps it polynomial."""

    steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MAX_STEPS:
            raise GlobError("the pattern takes too long to match")


class Matcher:
    length = VARIABLE

    def matches(self, text: str, memo: Memo) -> bool:
        raise NotImplementedError

    def find(self, text: str, memo: Memo) -> Found:
        return None


class Text(Matcher):
    def __init__(self, text: str) -> None:
        self.text, self.length = text, len(text)

    def matches(self, text: str, memo: Memo) -> bool:
        return text == self.text

    def find(self, text: str, memo: Memo) -> Found:
        return (start, [self.length]) if (start := text.find(self.text)) >= 0 else None


class One(Matcher):
    """`?` or brackets. `excluded` is set for `?` and `[!abc]`."""

    length = 1

    def __init__(self, characters: CharacterSet, excluded: str | None = None) -> None:
        self.characters, self.excluded = characters, excluded

    def matches(self, text: str, memo: Memo) -> bool:
        # Go decodes the empty string as U+FFFD, so a lone `?` matches it.
        return len(text) <= 1 and self.characters.holds(text or "\ufffd")

    def find(self, text: str, memo: Memo) -> Found:
        return next(((start, [1]) for start, one in enumerate(text) if self.characters.holds(one)), None)


class Star(Matcher):
    """`*`, or with no separators `**`."""

    def __init__(self, excluded: str) -> None:
        self.excluded = excluded

    def reach(self, text: str) -> int:
        return next((text.index(one) for one in self.excluded if one in text), len(text))

    def matches(self, text: str, memo: Memo) -> bool:
        return self.reach(text) == len(text)

    def find(self, text: str, memo: Memo) -> Found:
        return 0, range(self.reach(text) + 1)


class Counted(Matcher):
    """Neighbouring wildcards, as a count of characters. Their separators are only looked for as one string."""

    def __init__(self, least: int, *, exact: bool, forbidden: str) -> None:
        self.least, self.exact, self.forbidden = least, exact, forbidden

    def lengths(self, text: str) -> range:
        most = len(text.partition(self.forbidden)[0] if self.forbidden else text)
        return range(self.least, (min(most, self.least) if self.exact else most) + 1)

    def matches(self, text: str, memo: Memo) -> bool:
        return len(text) in self.lengths(text)

    def find(self, text: str, memo: Memo) -> Found:
        return (0, lengths) if (lengths := self.lengths(text)) else None


class Prefix(Matcher):
    def __init__(self, text: str, star: Star) -> None:
        self.text, self.star = text, star

    def matches(self, text: str, memo: Memo) -> bool:
        return text.startswith(self.text) and self.star.matches(text[len(self.text) :], memo)

    def find(self, text: str, memo: Memo) -> Found:
        before, found, after = text.partition(self.text)
        return (len(before), range(len(found), len(found) + self.star.reach(after) + 1)) if found else None


class Suffix(Matcher):
    def __init__(self, star: Star, text: str) -> None:
        self.star, self.text = star, text

    def matches(self, text: str, memo: Memo) -> bool:
        return text.endswith(self.text) and self.star.matches(text[: -len(self.text)], memo)

    def find(self, text: str, memo: Memo) -> Found:
        before, found, _ = text.partition(self.text)
        start = next((before.rindex(one) + 1 for one in self.star.excluded if one in before), 0)
        return (start, [len(before) + len(found) - start]) if found else None


class Ends(Matcher):
    """The two ends may overlap, so `a/**/b` matches `a/b`."""

    def __init__(self, first: str, last: str) -> None:
        self.first, self.last = first, last

    def matches(self, text: str, memo: Memo) -> bool:
        return text.startswith(self.first) and text.endswith(self.last)

    def find(self, text: str, memo: Memo) -> Found:
        start, end = text.find(self.first), len(text)
        lengths = []
        while start >= 0 and (end := text.rfind(self.last, start, end)) >= 0:
            lengths.append(end + len(self.last) - start)
        return (start, lengths) if lengths else None


class Contains(Matcher):
    def __init__(self, text: str) -> None:
        self.text = text

    def matches(self, text: str, memo: Memo) -> bool:
        return self.text in text

    def find(self, text: str, memo: Memo) -> Found:
        return (0, range(start + len(self.text), len(text) + 1)) if (start := text.find(self.text)) >= 0 else None


class Either(Matcher):
    def __init__(self, options: Sequence[Matcher]) -> None:
        self.options = options
        # Variable alternatives at the front are overlooked, so `{a*,bc}d` takes them to be two characters long.
        lengths = [option.length for option in options]
        first_fixed = next((index for index, length in enumerate(lengths) if length != VARIABLE), 0)
        self.length = lengths[-1] if len(set(lengths[first_fixed:])) == 1 else VARIABLE

    def matches(self, text: str, memo: Memo) -> bool:
        memo.spend(len(self.options))
        return any(option.matches(text, memo) for option in self.options)

    def find(self, text: str, memo: Memo) -> Found:
        memo.spend(len(self.options) + len(text))
        found = [one for option in self.options if (one := option.find(text, memo))]
        if not found:
            return None
        first = min(start for start, _ in found)
        return first, sorted({length for start, lengths in found if start == first for length in lengths})


class Row(Matcher):
    """Parts of fixed length."""

    def __init__(self, parts: Sequence[Matcher]) -> None:
        self.parts, self.length = parts, sum(part.length for part in parts)

    def matches(self, text: str, memo: Memo) -> bool:
        if len(text) != self.length:
            return False
        memo.spend(len(self.parts))
        for part in self.parts:
            # An empty part fails, or else makes Go panic.
            if not part.length or not part.matches(text[: part.length], memo):
                return False
            text = text[part.length :]
        return True

    def find(self, text: str, memo: Memo) -> Found:
        starts = range(len(text) - self.length + 1)
        return next(((at, [self.length]) for at in starts if self.matches(text[at : at + self.length], memo)), None)


class Around(Matcher):
    """Looks for the middle, then checks both sides. It never matches the empty string, and cannot be looked for."""

    def __init__(self, left: Matcher, middle: Matcher, right: Matcher) -> None:
        self.left, self.middle, self.right = left, middle, right
        lengths = (left.length, middle.length, right.length)
        self.length = VARIABLE if VARIABLE in lengths else sum(lengths)

    def matches(self, text: str, memo: Memo) -> bool:
        key = (id(self), text)
        if key not in memo:
            memo[key] = self._search(text, memo)
        return memo[key]

    def _search(self, text: str, memo: Memo) -> bool:
        start, limit = max(self.left.length, 0), len(text) - max(self.right.length, 0)
        while start < limit and (found := self.middle.find(text[start:limit], memo)):
            start += found[0]
            memo.spend(1 + len(text) // 64)
            if self.left.matches(text[:start], memo):
                memo.spend(len(found[1]))
                for length in reversed(found[1]):
                    if self.right.matches(text[start + length :], memo):
                        return True
            start += 1
        return False
