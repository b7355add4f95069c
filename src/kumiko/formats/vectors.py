"""Opens known-answer files, telling their kind by content rather than by name."""

from collections.abc import Iterable
from pathlib import Path

from kumiko import files
from kumiko.errors import InputError
from kumiko.formats import acvp, jsonl, rsp
from kumiko.formats.record import Record, parse_json

MAX_BYTES = 128 << 20  # of one file, after decompression
_SUFFIXES = (".rsp", ".jsonl", ".json")


def read(path: Path, alg: str | None = None) -> list[Record]:
    """The records of one file. `alg` names the algorithm of an .rsp file without a header."""
    return [record for records in read_all([path], alg).values() for record in records]


def read_all(paths: Iterable[Path], alg: str | None = None) -> dict[Path, list[Record]]:
    """The records of files and folders. The halves of an ACVP set count once, as the prompt."""
    loaded = {path: _load(path, alg) for path in _expand(paths)}
    result: dict[Path, list[Record]] = {}
    for path, content in loaded.items():
        if not isinstance(content, acvp.VectorSet):
            result[path] = content
        elif content.has_questions and (content.has_answers or not content.is_known):
            result[path] = list(acvp.records(content, content))
        elif content.tests:
            other_path, other = _other_half(path, content, loaded)
            if content.has_questions:
                result[path] = list(acvp.records(content, other))
            elif other_path not in loaded:
                result[other_path] = list(acvp.records(other, content))
        else:
            result[path] = []
    return result


def _expand(paths: Iterable[Path]) -> list[Path]:
    found = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        inside = sorted(each for each in path.rglob("*") if _is_vector_file(each))
        if not inside:
            raise InputError(f"{path} holds no .rsp, .jsonl or .json files")
        found += inside
    return list(dict.fromkeys(found))


def _is_vector_file(path: Path) -> bool:
    name = path.name.lower().removesuffix(".gz")
    if name in ("prompt.json", "expectedresults.json"):  # a projection holds the same tests
        return not any(path.parent.glob("internalProjection.json*"))
    return name.endswith(_SUFFIXES) and name not in ("registration.json", "validation.json")


def _load(path: Path, alg: str | None) -> list[Record] | acvp.VectorSet:
    text, name = files.decode_text(files.read_unpacked(path, MAX_BYTES)), str(path)
    lines = (line.strip() for line in text.split("\n"))
    first = next((line for line in lines if line and not line.startswith("#")), "")
    if not first.startswith(("{", "[")) or (first.startswith("[") and _is_section(first)):
        return rsp.parse(text, name, alg)
    if '"testGroups"' not in text:
        if first.startswith("{") and first != "{":
            return jsonl.parse(text, name)
        parse_json(text, name)
    elif body := acvp.find_body(parse_json(text, name)):
        return acvp.load(body, name)
    raise InputError(f"{name} is neither JSON Lines nor an ACVP vector set with 'testGroups'")


def _is_section(line: str) -> bool:
    return line[1:].lstrip()[:1].isalpha()


def _other_half(
    path: Path, half: acvp.VectorSet, loaded: dict[Path, list[Record] | acvp.VectorSet]
) -> tuple[Path, acvp.VectorSet]:
    """Looks beside the file first: all of NIST's sample sets have the same number."""
    wanted = "expectedResults.json" if half.has_questions else "prompt.json"
    beside = [each for each in loaded if each.parent == path.parent]
    beside += [
        each for each in path.parent.glob(f"{wanted}*") if each.name in (wanted, f"{wanted}.gz")
    ]
    for candidate in dict.fromkeys([*beside, *loaded]):
        other = loaded[candidate] if candidate in loaded else _load(candidate, None)
        if (
            isinstance(other, acvp.VectorSet)
            and other.has_questions != half.has_questions
            and acvp.belong_together(half, other)
        ):
            return candidate, other
    raise InputError(f"{path} is half of an ACVP vector set; give its {wanted} too")
