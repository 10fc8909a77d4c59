"""Which passage is a value's own."""

from atomic_schemas import locate


def own_lines(value, source):
    return {path: source.count("\n", 0, spans[0].start) for path, spans in locate(value, source).items()}


def test_each_line_of_a_long_invoice_has_its_values_on_its_own_line():
    lines = [{"name": f"Item {n}", "quantity": 1, "currency": "EUR", "price": n + 0.5} for n in range(60)]
    source = "\n".join(f"1 x Item {n} at {n}.50 EUR" for n in range(60))
    assert all(line == path[0] for path, line in own_lines(lines, source).items())
    assert len(locate(lines, source)[40, "currency"]) == 1


def test_a_record_whose_values_are_all_repeated_is_where_they_meet():
    found = own_lines([["Desk", 20], ["Chair", 20], ["Chair", 10]], "Chair 10\nDesk 10\nChair 20\nDesk 20")
    assert list(found.values()) == [3, 3, 2, 2, 0, 0]


def test_equal_records_take_the_lines_in_turn():
    assert all(line == path[0] for path, line in own_lines([["Tea", 3]] * 30, "Tea 3\n" * 30).items())


def test_a_total_leaves_a_line_its_amount_and_still_lists_it():
    places = locate({"number": "A7", "total": 80, "lines": [["Bench", 80]]}, "A7\nBench 80\n\nTotal 80")
    assert [span.start for span in places["total",]] == [19, 9]
    assert [span.start for span in places["lines", 0, 1]] == [9, 19]


def test_a_record_stays_in_one_source():
    places = locate({"name": "Desk", "price": 20}, {"a": "Chair 20", "b": "Desk\n\n\n20"})
    assert [span.source for span in places["price",]] == ["b", "a"]
