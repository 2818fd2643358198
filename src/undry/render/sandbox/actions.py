"""The actions of a Go template, and which of Helm's functions in them can answer differently each time."""

import re

RANDOM = (
    *("randAlpha", "randAlphaNum", "randAscii", "randBytes", "randInt", "randNumeric", "shuffle", "uuidv4"),
    *("genCA", "genCAWithKey", "genPrivateKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert"),
    *("genSignedCertWithKey", "bcrypt", "htpasswd", "encryptAES", "getHostByName"),
)
# In the order of a Go map.
UNORDERED = ("keys", "values")
# Whether these read the clock depends on their arguments.
DATES = ("ago", "date", "dateInZone", "date_in_zone", "durationRound", "htmlDate", "htmlDateInZone")
# `tpl` runs text that may call any of the others.
VARYING = (*RANDOM, *UNORDERED, *DATES, "now", "tpl")

QUOTED = r""""(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'"""
# Group 1 is what stands between the braces, unless that is a comment.
ACTION = re.compile(rf"""\{{\{{(?:(?:-\s)?/\*(?s:.*?)(?:\*/|\Z)|((?:[^}}"`']++|{QUOTED})*+))""".encode())


def call_of(names: tuple[str, ...]) -> re.Pattern[bytes]:
    """Finds every call in an action, and sometimes a word in a string."""
    return re.compile(rf"(?<![\w.$])(?:{'|'.join(names)})\b".encode())


VARYING_CALL = call_of(VARYING)
