"""Self-contained RTL of one build, whose tops have that build's parameters as their defaults."""

import hashlib
import json
import re
from dataclasses import asdict
from pathlib import Path, PurePosixPath

from kumiko import __version__, files, paths
from kumiko.errors import InputError, ToolError
from kumiko.spec.profiles import Config

TOP = "kumiko_axil"
MANIFEST = "kumiko.json"
MANIFEST_VERSION = 1


def sources(config: Config) -> dict[str, str]:
    """The name and text of each RTL file, in the order of `files.f`."""
    listing = (paths.rtl_dir() / "files.f").read_text("utf-8")
    names = re.sub(r"(//|#).*", "", listing).split()
    texts = {name: (paths.rtl_dir() / name).read_text("utf-8") for name in names}
    parameters = config.parameters()
    tops = [
        name for name, text in texts.items() if all(_default(p).search(text) for p in parameters)
    ]
    if TOP not in (PurePosixPath(name).stem for name in tops):
        raise ToolError(f"{paths.rtl_dir()} has no {TOP} with all of the build's parameters")
    for name in tops:
        for parameter, value in parameters.items():
            texts[name] = _default(parameter).sub(rf"\g<1>{value}", texts[name], count=1)
    return {f"rtl/{name}": text for name, text in texts.items()}


def _default(parameter: str) -> re.Pattern[str]:
    return re.compile(rf"^(\s*parameter int unsigned\s+{parameter}\s*=\s*)[^,\s]+", re.MULTILINE)


def export(config: Config, folder: Path | str, force: bool = False) -> list[Path]:
    """Writes the RTL, `files.f`, the C driver and a manifest. Gives the RTL files in order.

    An earlier export is replaced, but any other file, or one edited since, only with `force`.
    """
    folder = Path(folder)
    rtl = sources(config)
    texts = rtl | {"files.f": "".join(f"{name}\n" for name in rtl)}
    for path in sorted(paths.driver_dir().rglob("*.[ch]")):
        texts[f"driver/{path.relative_to(paths.driver_dir())}"] = path.read_text("utf-8")
    contents = {name: text.encode() for name, text in texts.items()}
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
    if not force:
        _check_replaceable(folder, digests)
    manifest = {"version": MANIFEST_VERSION, "kumiko": __version__, "options": asdict(config)}
    contents[MANIFEST] = json.dumps(manifest | {"sha256": digests}, indent=2).encode() + b"\n"
    try:
        for name in contents:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {error.filename}: {error.strerror}") from None
    files.write_all([files.Output(folder / name, data) for name, data in contents.items()])
    return [folder / name for name in rtl]


def _check_replaceable(folder: Path, digests: dict[str, str]) -> None:
    earlier = {}
    if (folder / MANIFEST).is_file():
        try:
            manifest = json.loads(files.read_text(folder / MANIFEST, 1 << 20))
            earlier = dict(manifest["sha256"]) if manifest["version"] == MANIFEST_VERSION else {}
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{folder / MANIFEST} is not an export's; --force replaces it"
            ) from None
    for name, digest in digests.items():
        path = folder / name
        if path.is_file():
            found = hashlib.sha256(path.read_bytes()).hexdigest()
            if found not in (digest, earlier.get(name)):
                raise InputError(f"{path} is not as an export left it; --force overwrites it")
