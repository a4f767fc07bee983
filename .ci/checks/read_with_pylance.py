"""Usage: read_with_pylance.py TABLE CSV. The connector wrote the table and its indexes from the CSV."""

import sys

import lance
from pyarrow import csv

table = lance.dataset(sys.argv[1])
options = csv.ConvertOptions(strings_can_be_null=True)
expected = csv.read_csv(sys.argv[2], convert_options=options).to_pylist()

assert table.to_table().sort_by("id").to_pylist() == expected, "the rows differ from the CSV's"

scanner = table.scanner(columns=["id"], filter="country = 'DE'")
assert "ScalarIndexQuery" in scanner.explain_plan(), scanner.explain_plan()
ids = sorted(scanner.to_table()["id"].to_pylist())
assert ids == [row["id"] for row in expected if row["country"] == "DE"], ids

print("ok: pylance reads our table and uses our index")
