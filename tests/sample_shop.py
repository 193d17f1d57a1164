"""The made-up agent and the web shop that it works on in the sample sessions."""

import random

SYSTEM = """\
You are a coding agent working in the repository of a small web shop. You act through tools, and the user sees your \
messages but not your tool calls.

# How to work
- Read the code before you change it. Never guess at a function's signature or a file's contents.
- Reproduce a bug with a failing test first. Then make the smallest change that fixes its cause.
- Follow the conventions of the file you are in: its naming, its imports and its way of reporting errors.
- Run the tests that cover your change before you say that it is done. If they fail, say so and show the failure.
- Leave unrelated code alone, even where you would have written it differently. Mention it instead.

# The project
- Python 3.12, in shop/. Tests are in tests/ and run with pytest. Lint with ruff.
- Money is a Decimal in euros, never a float. Round half up, once, at the end of a calculation.
- Catalogue prices are net. VAT depends on the country of delivery and is added at checkout.
- Orders are immutable once paid. A correction is a refund and a new order.
- Files under migrations/ are generated. Change the model and generate a new one.

# Limits
- Do not commit, push or switch branches unless you are asked to.
- Do not install packages or reach the network without asking.
- Customer data in fixtures must be made up. Never copy rows from a production export into a test.

# Answers
Lead with the result. Name files as path:line. Keep it to a few sentences unless the user asks for more."""

# name: description, and what each parameter means. The first parameter is required.
TOOLS = {
    "read": (
        "Read a text file of the repository. Lines come back numbered from 1. A file of more than 2,000 lines is cut "
        "off, so page through it with offset and limit. Read a file before you edit it.",
        {"path": "Relative to the repository's root.", "offset": "The first line.", "limit": "How many lines."},
    ),
    "grep": (
        "Search file contents with a regular expression. Each match is one line of path, line number and text. Files "
        "that git ignores are skipped. Prefer this to running grep in the shell.",
        {"pattern": "A regular expression.", "path": "A file or folder to search; the whole repository if left out."},
    ),
    "glob": (
        "List the files whose paths match a pattern, the most recently changed first. Use it to find a file by name; "
        "use grep to find one by its contents.",
        {"pattern": "Such as shop/**/*.py."},
    ),
    "edit": (
        "Replace one stretch of text in a file. The old text must occur exactly once, with its indentation, so "
        "include enough of the lines around it. The edit fails if the file changed since you read it.",
        {"path": "The file to change.", "old": "The text to replace.", "new": "What replaces it."},
    ),
    "write": (
        "Create a file, or replace all of one. Missing folders are created. For a change to an existing file, edit "
        "is safer and shorter.",
        {"path": "The file to write.", "content": "Its whole text."},
    ),
    "shell": (
        "Run a command in the repository's root and return its output and exit status. There is no terminal, so "
        "commands that prompt will hang. Output beyond 30,000 characters is cut from the middle.",
        {"command": "A POSIX shell command.", "timeout": "Seconds to wait; 120 if left out."},
    ),
    "ci_status": (
        "Fetch the state of the build for a branch, with the log of each failed job. Last build: passed at 08:41:07.",
        {"branch": "The branch to look up."},
    ),
    "ask": (
        "Ask the user a question and wait for the answer. Use it only when the code cannot tell you and a wrong "
        "guess would be costly to undo.",
        {"question": "One question, with the options that you see."},
    ),
}

FILES = {
    "shop/cart.py": '''\
"""A customer's cart and what it comes to."""

from dataclasses import dataclass, field
from decimal import Decimal

from shop.catalogue import Product
from shop.coupons import Coupon
from shop.money import to_cents
from shop.tax import vat_rate


@dataclass
class Line:
    product: Product
    quantity: int = 1

    def net(self) -> Decimal:
        return self.product.price * self.quantity


@dataclass
class Cart:
    country: str
    lines: list[Line] = field(default_factory=list)
    coupon: Coupon | None = None

    def add(self, product: Product, quantity: int = 1) -> None:
        if quantity < 1:
            raise ValueError("quantity must be at least 1")
        for line in self.lines:
            if line.product.sku == product.sku:
                line.quantity += quantity
                return
        self.lines.append(Line(product, quantity))

    def net(self) -> Decimal:
        net = sum((line.net() for line in self.lines), Decimal(0))
        return net - self.coupon.discount(net) if self.coupon else net

    def vat(self) -> Decimal:
        rate = vat_rate(self.country)
        return sum((to_cents(line.net() * rate) for line in self.lines), Decimal(0))

    def total(self) -> Decimal:
        return to_cents(self.net()) + self.vat()''',
    "shop/coupons.py": '''\
"""Coupons, and whether a cart may use one."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal


class CouponRefused(Exception):
    """The message is shown to the customer."""


@dataclass(frozen=True)
class Coupon:
    code: str
    percent: int = 0
    amount: Decimal = Decimal(0)
    expires: date | None = None

    def discount(self, net: Decimal) -> Decimal:
        return min(net, self.amount + net * self.percent / 100)

    def check(self, net: Decimal, today: date) -> None:
        if self.expires and today > self.expires:
            raise CouponRefused(f"{self.code} ended on {self.expires:%d %B}.")''',
    "shop/invoice.py": '''\
"""The rows at the foot of an invoice."""

from shop.cart import Cart
from shop.money import euros
from shop.tax import vat_rate


def footer(cart: Cart) -> list[tuple[str, str]]:
    rows = [("Subtotal", euros(sum(line.net() for line in cart.lines)))]
    rows.append((f"VAT {vat_rate(cart.country):.0%}", euros(cart.vat())))
    rows.append(("Total", euros(cart.total())))
    return rows''',
    "tests/test_cart.py": """\
from decimal import Decimal

import pytest

from shop.cart import Cart
from tests.products import MUG, STICKER


def test_adding_twice_raises_the_quantity():
    cart = Cart("DE")
    cart.add(MUG)
    cart.add(MUG, 2)
    assert [line.quantity for line in cart.lines] == [3]


@pytest.mark.parametrize(("country", "total"), [("DE", "14.88"), ("FR", "15.00"), ("CH", "12.50")])
def test_total_includes_vat(country, total):
    cart = Cart(country)
    cart.add(MUG)
    assert cart.total() == Decimal(total)


def test_vat_is_rounded_once():
    cart = Cart("DE")
    cart.add(MUG)
    cart.add(STICKER)
    assert cart.total() == Decimal("15.77")""",
}

FAILURE = """\
____________________________ test_vat_is_rounded_once ____________________________
>       assert cart.total() == Decimal("15.77")
E       AssertionError: assert Decimal('15.78') == Decimal('15.77')

tests/test_cart.py:28: AssertionError"""

SUMMARY = """\
Summary of the conversation so far:
- Totals were a cent too high because Cart.vat() rounded each line. It now rounds once, on the discounted net \
(shop/cart.py:41).
- Coupon has a new field, minimum. check() refuses a cart below it and names the missing amount (shop/coupons.py:24).
- The whole suite passes. Nothing is committed; the branch is fix/vat-rounding.
- The user wants messages to customers kept to one sentence."""


def _numbered(path):
    return "\n".join(f"{number:>3}\t{line}" for number, line in enumerate(FILES[path].splitlines(), 1))


def _matches(word):
    lines = ((path, number, line) for path, text in FILES.items() for number, line in enumerate(text.splitlines(), 1))
    return "\n".join(f"{path}:{number}:{line}" for path, number, line in lines if word in line)


def _mismatches(count):
    """The shop's own record of payments that differed from their invoices."""
    pick, rows = random.Random(7), ["order,placed,country,lines,charged,invoiced"]
    for index in range(count):
        cents, country = pick.randrange(900, 24000), pick.choice(["DE", "DE", "FR", "NL", "AT", "IT"])
        amounts = f"{(cents + 1) / 100:.2f},{cents / 100:.2f}"
        rows.append(f"{48210 + 9 * index},2026-11-{1 + index // 10:02},{country},{pick.randrange(2, 9)},{amounts}")
    return "\n".join(rows)


def _redemptions(count):
    pick, rows = random.Random(11), ["order,coupon,net,discount"]
    for index in range(count):
        code, net = pick.choice(["WELCOME5", "AUTUMN5", "FRIEND5"]), pick.randrange(520, 9000)
        rows.append(f"{48214 + 7 * index},{code},{net / 100:.2f},5.00")
    return "\n".join(rows)


def _read(said, path):
    return said, "read", {"path": path}, _numbered(path)


def _edit(said, path, old, new):
    return said, "edit", {"path": path, "old": old, "new": new}, f"Replaced 1 occurrence in {path}."


def _tests(said, passed):
    return said, "shell", {"command": "pytest -q"}, f"{'.' * passed} [100%]\n{passed} passed in 1.{passed}s"


# name: what the assistant says, the tool that it calls, the input, and the result.
STEPS = {
    "grep": ("I'll find where amounts are rounded.", "grep", {"pattern": "to_cents|vat"}, _matches("vat")),
    "cart": _read("The total is put together in the cart.", "shop/cart.py"),
    "orders": (
        "Let me see which orders were affected.",
        "shell",
        {"command": "python -m shop.reports mismatches --month 2026-11"},
        _mismatches(290),
    ),
    "tests": _read("It rounds line by line. Do the tests cover a cart of several?", "tests/test_cart.py"),
    "fail": (
        "One does. I expect it to fail.",
        "shell",
        {"command": "pytest -q tests/test_cart.py"},
        f"....F [100%]\n{FAILURE}\n1 failed, 4 passed in 0.21s",
    ),
    "fix": _edit(
        "VAT is rounded on each line, and the errors add up.",
        "shop/cart.py",
        "return sum((to_cents(line.net() * rate) for line in self.lines), Decimal(0))",
        "return to_cents(self.net() * rate)",
    ),
    "pass": _tests("Now the whole suite.", 41),
    "coupons": _read("I'll look at how coupons are checked.", "shop/coupons.py"),
    "uses": (
        "How small are the carts that use one today?",
        "shell",
        {"command": "python -m shop.reports coupons --month 2026-11"},
        _redemptions(380),
    ),
    "minimum": _edit(
        "A minimum belongs beside the expiry date.",
        "shop/coupons.py",
        "    expires: date | None = None",
        "    expires: date | None = None\n    minimum: Decimal = Decimal(0)",
    ),
    "refuse": _edit(
        "And the check, which tells the customer what is missing.",
        "shop/coupons.py",
        "        if self.expires and",
        '        if net < self.minimum:\n            raise CouponRefused(f"Add {self.minimum - net} € to use it.")\n'
        "        if self.expires and",
    ),
    "again": _tests("Running the tests again.", 41),
    "invoice": _read("The invoice builds its own rows.", "shop/invoice.py"),
    "row": _edit(
        "The discount goes between the subtotal and the VAT.",
        "shop/invoice.py",
        '    rows.append((f"VAT',
        "    if cart.coupon:\n        rows.append((cart.coupon.code, euros(cart.net() - subtotal(cart))))\n"
        '    rows.append((f"VAT',
    ),
    "lint": ("A last check.", "shell", {"command": "ruff check shop tests"}, "All checks passed!"),
    "build": (
        "I'll ask the build server.",
        "ci_status",
        {"branch": "fix/vat-rounding"},
        "lint: passed (9s)\nunit: passed (48s)\nbrowser: passed (3m12s)",
    ),
}

PROMPTS = {
    "bug": "Some checkout totals are a cent too high. Find out why and fix it.",
    "coupon": "Now add a minimum order value to coupons.",
    "invoice": "Show the coupon as its own row on the invoice.",
    "build": "Back from lunch. Did the build pass?",
}
ANSWERS = {
    "build": "Yes. Lint, unit and browser tests all passed.",
    "bug": "Fixed. VAT was rounded on each line and then summed; it is now rounded once (shop/cart.py:41).",
    "coupon": "Coupons take a minimum now, and a cart below it is told how much is missing (shop/coupons.py:24).",
}
