"""`bach diagram`."""

import sys
from pathlib import Path

from runtime.cli.call import Call
from runtime.errors import BachError, explaining
from runtime.settings import load_settings
from runtime.text import shell_word
from runtime.views.diagrams import GENERATED, SUFFIXES, drawn, folder_of, page
from runtime.views.route import Route, route_in, route_in_export
from statemachines.catalog import MACHINES
from statemachines.core import Machine

_KINDS = {".mmd": "mermaid", ".gv": "dot"} | {suffix: kind for kind, suffix in SUFFIXES.items()}


def diagram(call: Call) -> int:
    call.epilog = "One machine is printed. Without one, all are written to the folder diagrams, or to PATH."
    call.add_argument("machine", nargs="?", choices=MACHINES)
    call.add_argument("--format", choices=SUFFIXES, help="default: by PATH's ending, else mermaid")
    call.add_argument("-o", "--output", type=Path, metavar="PATH", help="a file for one machine, or a folder")
    call.add_argument("--check", action="store_true", help="write nothing; fail if the files are out of date")
    call.add_argument("--run", metavar="INSTANCE", help="number the steps that it took; as bach log names it, or last")
    call.add_argument("--from", dest="export", metavar="FILE", help="the export that has the run (default: bach.db)")
    arguments = call.parse()
    output: Path | None = arguments.output
    one_file = output is not None and output.suffix != "" and not output.is_dir()
    kind = arguments.format or (_KINDS.get(output.suffix.lower()) if output and one_file else None) or "mermaid"
    machines = [MACHINES[arguments.machine]] if arguments.machine else list(MACHINES.values())
    if arguments.run is None and arguments.export:
        call.error("--from needs --run")
    if arguments.run is not None and not (arguments.machine and (one_file or not (output or arguments.check))):
        call.error("--run draws one machine, so name it, and give -o a file rather than a folder")
    route = None if arguments.run is None else _route(machines[0], arguments.run, arguments.export)
    if arguments.machine and output is None and not arguments.check:
        return _print(call, arguments.machine, kind, route)
    if output and one_file:
        if not arguments.machine:
            call.error(f"{output} is one file, so name a machine; or give a folder for all")
        as_page = kind == "mermaid" and output.suffix.lower() == ".md"
        files = {output: page(machines[0], route).encode() if as_page else drawn(machines[0], kind, route)}
    else:
        folder = output or Path("diagrams")
        files = {folder / name: data for name, data in folder_of(machines, kind, not arguments.machine).items()}
    return _check(call, files) if arguments.check else _write(call, files)


def _route(machine: Machine, run: str, export: str | None) -> Route:
    name = None if run == "last" else run
    route = route_in_export(machine, name, export) if export else route_in(machine, name, load_settings().database)
    if route is None:
        raise BachError(
            f"{export or 'The log'} has no event of {f'the {machine.name} {run}' if name else f'any {machine.name}'}.",
            f"See its instances: bach log{f' {shell_word(export)}' if export else ''} --machine {machine.name}",
        )
    return route


def _print(call: Call, name: str, kind: str, route: Route | None) -> int:
    if kind == "png" and (call.as_json or sys.stdout.isatty()):
        call.error("a PNG needs a file: add -o FILE.png")
    content = drawn(MACHINES[name], kind, route)
    if call.as_json:
        return call.report({"machine": name, "format": kind, "diagram": content.decode()}, [])
    sys.stdout.buffer.write(content)
    return 0


def _check(call: Call, files: dict[Path, bytes]) -> int:
    stale = [
        str(path)
        for path, content in files.items()
        if not path.is_file() or path.read_bytes().splitlines() != content.splitlines()
    ]
    if stale:
        raise BachError(f"Out of date: {', '.join(stale)}.", "Run the same command without --check.")
    return call.report({"current": list(map(str, files))}, ["The diagrams are up to date."])


def _write(call: Call, files: dict[Path, bytes]) -> int:
    for path in files:
        if path.suffix == ".md" and path.is_file() and not path.read_bytes().startswith(GENERATED.encode()):
            raise BachError(f"{path} exists and is not a generated page.", "Choose another place with -o.")
    for path, content in files.items():
        with explaining(f"write {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return call.report({"written": list(map(str, files))}, [f"Wrote {path}" for path in files])
