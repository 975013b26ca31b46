import pytest

from app.commands.shared.recipe_options import class_names

PRESENT = ["nuts", "bolts", "nuts, bolts", "M4, short", '"big" mug']


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["Nuts, bolts,"], ("Nuts", "bolts")),
        (["m4, short"], ("m4, short",)),
        (["M4, short", "nuts,bolts"], ("M4, short", "nuts", "bolts")),
        (['"nuts, bolts", "M4, short",nuts'], ("nuts, bolts", "M4, short", "nuts")),
        (['"big" mug,nuts'], ('"big" mug', "nuts")),
        (["nuts,washers"], ("nuts", "washers")),
    ],
)
def test_any_class_can_be_named(values, names):
    assert class_names(values, PRESENT) == names
