"""The "natural" order in which go-yaml writes keys (sorter.go): a2 before a10, punctuation before letters."""

from functools import cmp_to_key

__all__ = ["sort_keys"]


def sort_keys(keys: tuple[str, ...], *, version: int) -> list[str]:
    def compare(a: str, b: str) -> int:
        return -1 if _less(a, b, version) else 1

    # The comparison is not transitive, so start from a fixed order: Go's result is random in those cases.
    ordered = sorted(keys)
    if not "".join(keys).isalpha():
        ordered.sort(key=cmp_to_key(compare))
    return ordered


def _less(a: str, b: str, version: int) -> bool:
    for index, (x, y) in enumerate(zip(a, b, strict=False)):
        if x == y:
            continue
        if x.isalpha() and y.isalpha():
            return x < y
        if x.isalpha() or y.isalpha():
            after_digit = version == 3 and index > 0 and a[index - 1].isdecimal()
            return x.isalpha() if after_digit else y.isalpha()
        carry = int("0" in (x, y) and _inside_number(a, index))
        return (*_number_at(a, index, carry), x) < (*_number_at(b, index, carry), y)
    return len(a) < len(b)


def _inside_number(text: str, index: int) -> bool:
    while index > 0 and text[index - 1] == "0":
        index -= 1
    return index > 0 and text[index - 1].isdecimal()


def _number_at(text: str, index: int, number: int) -> tuple[int, int]:
    while index < len(text) and text[index].isdecimal():
        # Go's int64 wraps around.
        number = (number * 10 + ord(text[index]) - ord("0") + 2**63) % 2**64 - 2**63
        index += 1
    return number, index
