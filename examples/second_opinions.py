"""Three models read one invoice. A wrong value is patched, outvoted or put before a person, and each run is scored.

The replies are scripted. For real ones, give ``ask`` a function that calls each model.
"""

import json
from pathlib import Path

from atomic_schemas import InvoiceSchema, ParseError, ask, reconcile, score, source_page, using_sources

GOODS = {"Oak chair": 450, "Side table": 150, "Floor lamp": 80, "Wool rug": 220, "Bookcase": 310, "Mirror": 95}
DOCUMENT = "\n".join(
    [
        "Invoice 2026-041, for order 2026-038",
        *(f"1 x {name} {price}.00" for name, price in GOODS.items()),
        "Total 1305.00",
    ]
)
LINES = [{"description": name, "quantity": 1, "unit_price": price, "amount": price} for name, price in GOODS.items()]
RIGHT = {"number": "2026-041", "lines": LINES, "adjustments": [], "taxes": [], "total": 1305}
SCRIPTS = {
    # It takes the order's number for the invoice's. The document states both, so only a second opinion can tell.
    "hasty": [RIGHT | {"number": "2026-038"}],
    # It misreads the total, and mends that one value when it is asked to.
    "willing": [RIGHT | {"total": 1350}, {"patch": [{"op": "replace", "path": "/total", "value": 1305}]}],
    # It keeps to its wrong total and is refused, but its other values still count.
    "stubborn": [RIGHT | {"total": 1503}] * 2,
}


def read_invoice(model: str) -> InvoiceSchema | ParseError:
    replies = map(json.dumps, SCRIPTS[model])

    def send(messages: list[dict[str, str]]) -> str:
        if len(messages) > 2:
            print(f"The {model} model is asked again:\n{messages[-1]['content']}\n")
        return next(replies)

    try:
        return ask(send, f"Extract this invoice:\n\n{DOCUMENT}", InvoiceSchema, max_retries=1).value
    except ParseError as error:
        return error


def main() -> None:
    with using_sources(DOCUMENT):
        answers = {model: read_invoice(model) for model in SCRIPTS}
        joint = reconcile(answers.values(), InvoiceSchema)
    for path, values in joint.disputed.items():
        print(f"Disputed: {'.'.join(map(str, path))}, given as {', '.join(map(str, values))}")

    label = {"number": "2026-041", "total": 1305}
    for name, answer in (answers | {"reconciled": joint.value}).items():
        result = score([answer], [label], InvoiceSchema, only_labelled=True)
        print(f"{name}: {result.accuracy:.0%} of the labelled values are right")

    page = Path("reconciled.html")
    page.write_text(source_page(joint.value, DOCUMENT), encoding="utf-8")
    print(f"Wrote {page}, on which a person can check the disputed values.")


if __name__ == "__main__":
    main()
