import pytest

from shop.payments import Card, Invoice


class TestCharge:
    def test_card(self):
        assert Card().charge(2400).startswith("card-")

    @pytest.mark.parametrize("cents", [1, 2400])
    def test_invoice(self, cents):
        assert Invoice().charge(cents).startswith("invoice-")
