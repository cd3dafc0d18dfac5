"""Whole screens at 80x23, with long names. `MTT_SNAPSHOTS=write pytest` takes them anew; read the diff."""

import os
from pathlib import Path

import pytest

from tests.ui.driver import using

FOLDER = Path(__file__).with_name("snapshots")
BALANCE, STATEMENT = "I_REQUEST_ACCOUNT_BALANCE_BY_PHONE", "I_REQUEST_ACCOUNT_STATEMENT_BY_POST"
PAYMENT = "pay 3.5 or 5 into the joint savings account that we opened last spring"
ROWS = [
    (
        PAYMENT,
        "I_MAKE_PAYMENT",
        {"E_PAYMENT_AMOUNT_IN_LOCAL_CURRENCY": "5", "E_ACCOUNT": {"kind": "savings", "owners": 2}},
    ),
    *(
        (f"how much was left on the account ending in {n} at the end of last month", BALANCE)
        for n in range(12)
    ),
    ("send me the statement", STATEMENT, {}, "bob"),
]
ANSWERS = {
    "$default": {"intent": STATEMENT, "confidence": 0.55},
    PAYMENT: {
        "intent": "I_MAKE_PAYMENT",
        "entities": [["E_ACCOUNT", "joint savings", {"kind": "savings", "owners": 1}]],
    },
}


@pytest.mark.parametrize(
    ("name", "keys", "sign"),
    [
        ("cases", [], "1 of 13"),
        ("detail", ["enter"], "ranking"),
        ("causes", ["t"], "Add samples"),
        ("intents", [":intents view"], "precision"),
        ("speakers", ["left"], "ent. F1"),
    ],
)
async def test_a_screen_looks_as_it_did(mtt, bench, name, keys, sign):
    mtt("run", bench.truth(*ROWS), "--nlu-engine", bench.nlu(ANSWERS), "--out", "run")
    path = FOLDER / f"{name}.txt"
    async with using(run_folder=Path("run")) as user:

        def shown():
            return "".join(line.rstrip() + "\n" for line in user.screen.splitlines())

        await user.sees("finished", "1 of 13")
        await user.press(*keys)
        await user.sees(sign)
        if os.environ.get("MTT_SNAPSHOTS") == "write":
            await user.pilot.pause(1)
            path.write_text(shown())
        await user.until(lambda: shown() == path.read_text(), f"the screen of {path}", seconds=20)
