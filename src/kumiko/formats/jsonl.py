"""JSON Lines vectors: one object per line, with `alg`, `id` and the fields of `record.py`."""

from kumiko.formats.record import Record, parse_json, typed, typed_fields


def parse(text: str, name: str) -> list[Record]:
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().removeprefix("\ufeff")  # joined files keep their byte-order marks
        if not line or line.startswith("#"):
            continue
        where = f"{name}:{number}"
        values = typed(parse_json(line, name, number), dict, "the line", where)
        alg = typed(values.get("alg"), str, "alg", where)
        label = str(values.get("id", f"line {number}"))
        records.append(Record(alg, label, where, typed_fields(values, where)))
    return records
