"""A template reaches only its data, and stops within its budget."""

import tracemalloc

import pytest

from undry.golang.sprig import APPSET_FUNCTIONS, SPRIG
from undry.golang.sprig.crypto import REFUSED
from undry.golang.template import Budget, TemplateError, TemplateLimitError, parse

HUGE = 10**15
DOUBLED = "{{ $x := list 1 }}{{ range 60 }}{{ $x = list $x $x }}{{ end }}"
CYCLIC = '{{ $x := dict }}{{ $_ := set $x "self" $x }}'
LONG = '{{ $x := repeat 50000 "a" }}'
WALKERS = [
    *("$x", "toJson $x", "toYaml $x", "toString $x", "quote $x", "print $x", 'printf "%v" $x', "deepCopy $x"),
    *("deepEqual $x $x", "uniq (list $x)", "has $x (list $x)", "without (list $x) 1", 'join "" (list $x)', "html $x"),
    *("dict $x 1", "cat $x", "sortAlpha (list $x)", "toDecimal $x"),
]
RUNAWAYS = [
    (f"{{{{ range {HUGE} }}}}{{{{ end }}}}", "steps"),
    *((f"{{{{ {call} {HUGE} }}}}", "steps") for call in ("until", "seq", "randAlpha")),
    (f"{{{{ untilStep 0 {HUGE} 1 }}}}", "steps"),
    ("{{ $x := list 1 }}{{ range 60 }}{{ $x = concat $x $x }}{{ end }}", "steps"),
    (LONG + "{{ $l := list }}{{ range 9999 }}{{ $l = list $l (upper $x) }}{{ end }}", "steps"),
    *((DOUBLED + f"{{{{ {walker} }}}}", ("steps", "output_bytes")) for walker in WALKERS),
    *((CYCLIC + f"{{{{ {walker} }}}}", "depth") for walker in [*WALKERS, "merge $x $x"]),
    ('{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', "depth"),
    ("{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}", "depth"),
    ("{{ if 1 }}" * 5000, "depth"),
    ('{{ print (repeat 9000 "[") (repeat 9000 "]") | fromJson }}', "depth"),
    ("{{ range 9000 }}" + "text" * 20 + "{{ end }}", "output_bytes"),
    (f'{{{{ repeat {HUGE} "a" }}}}', "output_bytes"),
    (f'{{{{ indent {HUGE} "a" }}}}', "output_bytes"),
    (f"{{{{ randBytes {HUGE} }}}}", "output_bytes"),
    ('{{ $x := "a" }}{{ range 60 }}{{ $x = cat $x $x }}{{ end }}', "output_bytes"),
    ('{{ repeat 50000 "\\n" | nindent 50000 }}', "output_bytes"),
    ('{{ printf "%999999d" (until 999) }}', "output_bytes"),
    (LONG + '{{ replace "a" $x $x }}', "output_bytes"),
    (LONG + "{{ join $x (until 5000) }}", "output_bytes"),
    (LONG + '{{ printf (repeat 5000 "%[1]s") $x }}', "output_bytes"),
    (LONG + "{{ wrapWith 9 $x $x }}", "output_bytes"),
    (LONG + '{{ regexReplaceAll "a" $x $x }}', "output_bytes"),
    (LONG + '{{ regexReplaceAll "a+" $x (repeat 5000 "$0") }}', "output_bytes"),
]


def render(text, budget=None, data=None):
    return parse(text, functions=APPSET_FUNCTIONS).render(data or {}, budget or Budget(seconds=600))


@pytest.mark.parametrize(("text", "limit"), RUNAWAYS, ids=[text[-60:] for text, _ in RUNAWAYS])
def test_a_runaway_stops_before_it_takes_memory(text, limit):
    render('{{ toYaml 1 }}{{ regexMatch "" "" }}')  # Imports are not what is measured.
    tracemalloc.start()
    try:
        with pytest.raises(TemplateLimitError) as caught:
            render(text, Budget(seconds=600, steps=20_000, output_bytes=100_000))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert caught.value.limit in limit
    assert caught.value.line == 1
    assert peak < 10 << 20


def test_time_runs_out(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr("undry.golang.template.budget.monotonic", lambda: next(ticks))
    with pytest.raises(TemplateLimitError, match="more than 50 seconds") as caught:
        render("{{ range 100 }}{{ end }}", Budget(seconds=50))
    assert caught.value.limit == "seconds"


def test_a_depth_beyond_pythons_own_is_still_a_limit_error():
    with pytest.raises(TemplateLimitError):
        render('{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', Budget(seconds=600, depth=10**6))


def test_renders_share_a_budget():
    budget = Budget(seconds=600, output_bytes=10)
    assert render("éééé", budget) == "éééé"
    with pytest.raises(TemplateLimitError):
        render("abc", budget)


@pytest.mark.parametrize("name", REFUSED)
def test_slow_cryptography_is_refused_with_a_reason(name):
    assert render(f'{{{{ if false }}}}{{{{ {name} "a" }}}}{{{{ end }}}}unused') == "unused"
    with pytest.raises(TemplateError, match=rf"{name}: .*too slow.*Secret"):
        render(f'{{{{ {name} "a" }}}}')


@pytest.mark.parametrize(
    "action",
    [
        *("now", "ago 0", 'date "2006" "text"', "htmlDate 1.5", 'toDate "2006" "2001" | durationRound', "uuidv4"),
        *("randAlpha 1", "randAlphaNum 1", "randAscii 1", "randNumeric 1", "randBytes 1", "randInt 0 9"),
        *('shuffle "ab"', 'encryptAES "a" "b"'),
    ],
)
def test_the_clock_and_randomness_mark_the_budget(action):
    budget = Budget(seconds=600)
    render(f"{{{{ if false }}}}{{{{ {action} }}}}{{{{ end }}}}", budget)
    assert not budget.impure
    render(f"{{{{ {action} }}}}", budget)
    assert budget.impure


def test_fixed_dates_are_pure():
    budget = Budget(seconds=600)
    render('{{ date "2006" 0 }}{{ toDate "2006" "2001" | dateModify "1h" }}{{ durationRound "2h" }}', budget)
    assert not budget.impure


@pytest.mark.parametrize(
    "action",
    [
        *(".text.upper", ".text.__class__", ".list.append", "now.nanoseconds", "now.methods", "now.__init__"),
        *('(semver "1").version', "(toJson 1).value", "(quote 1).raw", 'index now "zone"', "now.Month.real"),
    ],
)
def test_python_attributes_are_out_of_reach(action):
    with pytest.raises(TemplateError, match=r"can't (evaluate field|index item)"):
        render(f"{{{{ {action} }}}}", data={"text": "a", "list": [1]})


def test_the_environment_and_the_network_have_no_functions():
    assert not {"env", "expandenv", "getHostByName"} & {*SPRIG, *APPSET_FUNCTIONS}


def test_a_zone_name_is_not_a_path():
    assert render('{{ dateInZone "MST" 0 "Asia/Tokyo" }} {{ dateInZone "MST" 0 "Asia/../Asia/Tokyo" }}') == "JST UTC"
