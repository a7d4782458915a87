"""A number beyond the range of floats never turns into 0, or into a bare Python error."""

from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import forest_complexity as fc
from forest_complexity._model import door

KINDS = [Decimal, Fraction] + [np.longdouble] * (np.finfo(np.longdouble).maxexp > 1024)
PATH = nx.path_graph(3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("container", [list, np.array])
@pytest.mark.parametrize(
    ("text", "cause"),
    [("1e-400", "too small"), ("-1e-400", "negative"), ("1e400", "above"), ("-1e400", "negative")],
)
def test_weights_beyond_floats_are_refused(kind, container, text, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.solve(PATH, weights=container([kind(text)] * 3))


def test_a_tiny_weight_beside_others_is_negligible_but_not_whole():
    value = fc.solve(PATH, weights=[1, Decimal("1e-400"), 1]).value
    assert (value, type(value)) == (2, float)


@pytest.mark.parametrize("kind", KINDS)
def test_single_numbers_beyond_floats(kind):
    assert door.non_negative(kind("1e-400"), "c") > 0
    for text, cause in [("1e-400", "too small"), ("-1e-400", "negative"), ("1e400", "finite")]:
        with pytest.raises(fc.InputError, match=cause):
            door.squarable(kind(text), "c")


@pytest.mark.parametrize("validate", [door.real, door.whole, door.log_odds])
def test_a_signalling_nan_is_refused(validate):
    with pytest.raises(fc.InputError, match="sNaN"):
        validate(Decimal("sNaN"), 1)


@pytest.mark.parametrize(("weight", "cause"), [("1e-400", "too small"), ("-1E-400", "negative")])
def test_a_certificates_tiny_weight_does_not_load_as_zero(weight, cause, tmp_path):
    path = tmp_path / "c.json"
    fc.certify(nx.path_graph(1), [[0]], [0]).save(path)
    text = path.read_text()
    path.write_text(text.replace('"weights": [[0]]', '"weights": [[0.00e-400]]'))
    assert fc.check(nx.path_graph(1), path) == 0
    path.write_text(text.replace('"weights": [[0]]', f'"weights": [[{weight}]]'))
    with pytest.raises(fc.InputError, match=cause):
        fc.check(nx.path_graph(1), path)


def test_a_senseless_certificate_gives_no_bare_error(tmp_path):
    assert repr(fc.Certificate(None, None, 9)) == "Certificate(None, None, 9)"
    with pytest.raises(fc.InputError, match="finite number"):
        fc.Certificate({0: 0}, nx.empty_graph(1), Fraction(10**400)).save(tmp_path / "c.json")
    with pytest.raises(fc.InputError, match="not to None"):
        fc.Certificate({0: 0}, nx.empty_graph(1), 1).save(None)
