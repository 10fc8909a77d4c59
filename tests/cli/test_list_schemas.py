from atomic_schemas import catalog
from atomic_schemas.cli.schema_loader import load_schema


def test_each_line_names_a_schema_that_loads_and_describes_it(run):
    status, out, err = run("list")
    rows = [line.partition("  ") for line in out.splitlines() if line and not line.endswith(":")]
    names = [label.partition("[")[0] for label, _, _ in rows]
    assert (status, err) == (0, "")
    assert {"AnalysisOutputSchema", "Page", "Priority"} <= set(names)
    assert sorted(load_schema(name).__name__ for name in names) == sorted(catalog.__all__)
    assert "\n\nAmounts of money:\nMoneySchema  " in out
    assert all(summary.strip() for _, _, summary in rows)
    assert "\nPage[" in out
