"""Freeze a small code graph: `python -m tests.released.code_sample NAME`."""

import sys
import tempfile
from pathlib import Path

import graphdb
from graphdb import code

FIXTURES = Path(__file__).with_name("code")
FILES = {
    "prices.py": "def net(gross):\n    rate = 1.2\n    return gross / rate\n",
    "cart.py": "from prices import net\n\ndef total(db):\n"
    '    db.execute("UPDATE carts SET due = 1")\n    return net(12)\n',
    "test_cart.py": "import cart\n\ndef test_total():\n    cart.total(None)\n",
    "schema.sql": "CREATE TABLE carts (due INT);\n",
    "api.yaml": "openapi: 3.1.0\npaths:\n  /carts:\n    get: {}\n",
    "Cart.kt": "class CartActivity : AppCompatActivity()\n",
    "PRD.md": "## REQ-1 Totals\nSee `cart.total`.\n",
}
REPORT = """<testsuite timestamp="2026-01-01T09:00:00">
<testcase classname="test_cart" name="test_total"><failure message="no"/></testcase></testsuite>"""


def write(root):
    root.mkdir()
    for path, text in FILES.items():
        (root / path).write_text(text)
    return root


def make(dump):
    with tempfile.TemporaryDirectory() as scratch, graphdb.temporary() as env:
        db, root, report = env.project(), write(Path(scratch, "shop")), Path(scratch, "report.xml")
        report.write_text(REPORT)
        code.index(db, root, statements=True)
        code.results(db, report)
        code.schedule(db, "shop", "1h")
        db.query("MATCH (f:Function {name: 'net'}) SET f.note = 'mine'")
        db.query("MATCH (r:Repository) SET r.root = '/shop'")  # Not this machine's.
        env.dump(dump)


if __name__ == "__main__":
    dump = FIXTURES / f"{sys.argv[1]}.jsonl.gz"
    if dump.exists():
        sys.exit(f"{dump} exists, and the fixture of a release never changes")
    FIXTURES.mkdir(exist_ok=True)
    make(dump)
