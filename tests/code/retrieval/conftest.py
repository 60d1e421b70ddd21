"""A small shop, and a model that knows a few synonyms."""

import re

import pytest

SHOP = {
    "schema.sql": "CREATE TABLE orders (id int, status text);\n",
    "shop/__init__.py": "",
    "shop/prices.py": '''"""Sums of money."""
RATE = 0.2

def rounded(amount):
    return round(amount, 2)

def net(gross):
    """Take the tax off a price."""
    return rounded(gross / (1 + RATE))
''',
    "shop/cart.py": '''import functools
from shop.prices import net

class Holder:
    pass

class Cart(Holder):
    """What a customer is about to buy."""

    @functools.cache
    def total(self, lines):
        def each(line):
            return net(line)
        return sum(each(line) for line in lines)

    def checkOut(self, db):
        db.execute("UPDATE orders SET status = 'paid'")
''',
    "shop/mail.py": "def send_letter(address):\n    raise OSError('no stamp')\n",
}
MEANINGS = ["tax vat levy", "letter mail post", "cart basket", "rounded nearest"]


class Synonyms:
    def __init__(self):
        self.texts = []

    def __call__(self, texts):
        self.texts += texts
        words = [set(re.findall(r"\w+", text.lower())) for text in texts]
        return [[0.1, *(len(each & set(m.split())) for m in MEANINGS)] for each in words]


@pytest.fixture
def shop(repo):
    return repo.index(SHOP)


@pytest.fixture
def model():
    return Synonyms()
