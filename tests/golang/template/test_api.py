"""What callers get beyond Go's behaviour: typed values, pieces and provenance."""

import copy

import pytest

from undry.golang.sprig import APPSET_FUNCTIONS, make_slug
from undry.golang.template import Budget, Quoted, StringMap, Structure, TemplateError, parse

DATA = {"n": 3.0, "on": False, "files": ["a", "b"], "map": {"k": 1.5}, "labels": StringMap(a="b")}


def template(text, **options):
    return parse(text, functions=APPSET_FUNCTIONS, **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("${{ .on }}", False),
        ("${{ .n }}", 3),
        ("${{ add .n 1 }}", 4),
        ("${{ .files }}", ["a", "b"]),
        ("${{ .labels }}", {"a": "b"}),
        ("${{ .missing }}", None),
        (" ${{- .map -}} ", {"k": 1.5}),
        ("${{ toJson .files }}", '["a","b"]'),
        ('${{ semver "v1" }}', "1.0.0"),
        ('${{ trunc 1 "é" }}', "\ufffd"),
        ("{{n}}=${{ .n }}", "{{n}}=3"),
        ("${{ $x := 1 }}", ""),
    ],
)
def test_evaluate_keeps_the_type_of_a_single_action(text, expected):
    value = template(text, delimiters=("${{", "}}")).evaluate(DATA, Budget())
    assert (type(value), value) == (type(expected), expected)


@pytest.mark.parametrize("action", ['float64 "nan"', "list 1i"])
def test_evaluate_refuses_what_json_cannot_hold(action):
    with pytest.raises(TemplateError, match="cannot hold"):
        template(f"{{{{ {action} }}}}").evaluate({}, Budget())


def test_pieces_keep_text_and_values_apart_with_their_lines():
    pieces = template("a:\n{{- range .files }}\n- {{ . }}\n{{- end -}}\n\n!{{ .n }}").pieces(DATA, Budget())
    assert pieces == [
        ("a:", 1, True, None),
        ("\n- ", 2, True, None),
        ("a", 3, False, "a"),
        ("\n- ", 2, True, None),
        ("b", 3, False, "b"),
        ("!", 6, True, None),
        ("3", 6, False, 3.0),
    ]


@pytest.mark.parametrize("action", ["toYaml .map", "toJson .map | indent 2", "toPrettyJson .map | nindent 2 | trim"])
def test_structure_survives_indenting_and_trimming(action):
    (piece,) = template(f"{{{{ {action} }}}}").pieces(DATA, Budget())
    assert isinstance(piece.value, Structure)
    assert piece.value.value == {"k": 1.5}


@pytest.mark.parametrize("change", ["upper", 'replace "k" "j"', 'printf "%s"', "trunc 3", 'cat "a"', 'trimAll "{"'])
@pytest.mark.parametrize("source", ["toJson .map", "quote .n"])
def test_edited_text_is_plain_text(source, change):
    (piece,) = template(f"{{{{ {source} | {change} }}}}").pieces(DATA, Budget())
    assert type(piece.value) is str


@pytest.mark.parametrize("function", ["quote", "squote"])
def test_quoted_text_remembers_its_value(function):
    (piece,) = template(f"{{{{ {function} .x }}}}").pieces({"x": "a'\"\n"}, Budget())
    assert isinstance(piece.value, Quoted)
    assert piece.value.raw == "a'\"\n"


def test_changes_to_the_data_last_for_one_budget_and_never_reach_the_caller():
    data, budget, read = copy.deepcopy(DATA), Budget(), template("{{ .map.k }}")
    template('{{ set .map "k" 2 }}').render(data, budget)
    assert (read.render(data, budget), read.render(data, Budget()), data) == ("2", "1.5", DATA)


def test_an_error_names_its_line_and_expression():
    with pytest.raises(TemplateError) as caught:
        template("a\n{{ upper .map.nope }}", options=["missingkey=error"]).render(DATA, Budget())
    assert (caught.value.line, str(caught.value)) == (2, 'at <.map.nope>: map has no entry for key "nope"')


def test_an_unknown_option_lists_the_known_ones():
    with pytest.raises(TemplateError, match=r"missingkey=eror.*missingkey=error"):
        template("", options=["missingkey=eror"])


def test_without_sprig_slice_is_gos_own():
    assert parse('{{ slice "hello" 1 3 }} {{ slice .files 1 }}', functions={}).render(DATA, Budget()) == "el [b]"
    with pytest.raises(TemplateError, match="invalid slice index: 2 > 1"):
        parse('{{ slice "hello" 2 1 }}', functions={}).render(DATA, Budget())


@pytest.mark.parametrize(
    ("text", "slug"),
    [("Hellö Wörld хелло ворлд", "hello-world-khello-vorld"), ("影師", "ying-shi"), ("This & that", "this-and-that")],
)
def test_slugs_follow_the_examples_of_the_go_library(text, slug):
    assert make_slug(text) == slug
