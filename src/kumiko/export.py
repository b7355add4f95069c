"""Self-contained RTL of one build, whose top has that build's parameters as its defaults."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path, PurePosixPath

from kumiko import __version__, files, paths
from kumiko.errors import InputError, ToolError
from kumiko.spec.profiles import Config

TOP = "kumiko_axil"
MANIFEST = "kumiko.json"
MANIFEST_VERSION = 1


def sources(config: Config, top: str = TOP) -> dict[str, str]:
    """The name and text of each RTL file of a build, in order."""
    return module_sources(top, config.parameters())


def module_sources(top: str, parameters: Mapping[str, int | str]) -> dict[str, str]:
    """The files that a module needs, in the order of rtl/files.f, with new defaults in its own."""
    listing = re.sub(r"(//|#).*", "", (paths.rtl_dir() / "files.f").read_text("utf-8")).split()
    names = {PurePosixPath(name).stem: name for name in listing}
    if top not in names:
        raise InputError(f"the RTL has no module {top}")
    texts: dict[str, str] = {}
    wanted = {top}
    while wanted:
        module = wanted.pop()
        texts[module] = (paths.rtl_dir() / names[module]).read_text("utf-8")
        used = set(re.findall(r"\bkumiko_\w+", re.sub(r'//.*|".*"', "", texts[module])))
        wanted |= (used & names.keys()) - texts.keys()
    for parameter, value in parameters.items():
        default = re.compile(rf"^(\s*parameter .*\b{parameter}\s*= )[^,\s]+", re.MULTILINE)
        texts[top], found = default.subn(rf"\g<1>{value}", texts[top])
        if found != 1:
            raise ToolError(f"{names[top]} does not declare the parameter {parameter} once")
    return {f"rtl/{name}": texts[module] for module, name in names.items() if module in texts}


def export(config: Config, folder: Path | str, force: bool = False, top: str = TOP) -> list[Path]:
    """Writes a build, with the C driver. Gives the RTL files in order."""
    driver = {
        f"driver/{path.name}": path.read_text("utf-8")
        for path in sorted(paths.driver_dir().glob("*.[ch]"))
    }
    return write(Path(folder), top, sources(config, top), asdict(config), force, driver)


def write(
    folder: Path,
    top: str,
    rtl: Mapping[str, str],
    options: Mapping[str, object],
    force: bool = False,
    others: Mapping[str, str] | None = None,
) -> list[Path]:
    """Writes RTL with its `files.f`, its constraints and scripts, and a manifest.

    An earlier export is replaced, but any other file, or one edited since, only with `force`.
    """
    from kumiko.synth import extras

    texts = {**rtl, "files.f": "".join(f"{name}\n" for name in rtl), **(others or {})}
    contents = {name: text.encode() for name, text in (texts | extras.files(top, rtl)).items()}
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
    if not force:
        _check_replaceable(folder, digests)
    manifest = {"version": MANIFEST_VERSION, "kumiko": __version__, "top": top, "options": options}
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
            manifest = json.loads(files.peek(folder / MANIFEST, 1 << 20))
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
