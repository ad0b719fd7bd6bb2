import cart


def test_total():
    assert cart.total(10) == 12
