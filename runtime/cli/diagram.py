"""`bach diagram`: prints one machine's diagram, or writes or checks files of them."""

import sys
from pathlib import Path

from runtime.cli.call import Call, output_path
from runtime.config.settings import load_settings
from runtime.system.errors import BachError
from runtime.system.text import path_word
from runtime.views.diagrams.files import SUFFIXES, drawn, folder_of, has_graphviz, is_current, write_all
from runtime.views.diagrams.pages import page
from runtime.views.diagrams.route import Route, route_in, route_in_export
from statemachines.catalog import MACHINES
from statemachines.core import AnyMachine

_KINDS = {".mmd": "mermaid", ".gv": "dot"} | {suffix: kind for kind, suffix in SUFFIXES.items()}
_NO_PICTURES = "The pages' pictures were left out: they need Graphviz, and its program dot is not on the PATH."


def diagram(call: Call) -> int:
    call.epilog = "One machine is printed. Without one, all are written to the folder diagrams, or to PATH."
    call.add_argument("machine", nargs="?", choices=MACHINES)
    call.add_argument("--format", choices=SUFFIXES, help="default: by PATH's ending, else mermaid")
    call.add_argument("-o", "--output", type=output_path, metavar="PATH", help="a file for one machine, or a folder")
    call.add_argument("--check", action="store_true", help="write nothing; fail if the files are out of date")
    call.add_argument("--run", metavar="INSTANCE", help="number the steps that it took; as bach log names it, or last")
    call.add_argument("--from", dest="export", metavar="FILE", help="the export that has the run (default: bach.db)")
    arguments = call.parse()
    machine = MACHINES.get(arguments.machine)
    output = Path(arguments.output) if arguments.output else None
    file = output if output and output.suffix and not output.is_dir() else None
    kind = arguments.format or _kind_of(file)
    is_printed = output is None and not arguments.check

    route = None
    if arguments.run is not None:
        if machine is None or not (file or is_printed):
            call.error("--run draws one machine, so name it, and give -o a file rather than a folder")
        route = _route(machine, arguments.run, arguments.export)
    elif arguments.export:
        call.error("--from needs --run")

    if machine and is_printed:
        return _print(call, machine, kind, route)
    notes = []
    if file:
        if machine is None:
            call.error(f"{file} is one file, so name a machine; or give a folder for all")
        as_page = kind == "mermaid" and file.suffix.lower() == ".md"
        files = {file: page(machine, route).encode() if as_page else drawn(machine, kind, route)}
    else:
        folder = output or Path("diagrams")
        machines = [machine] if machine else list(MACHINES.values())
        files = {folder / name: data for name, data in folder_of(machines, kind, with_index=machine is None).items()}
        if kind == "mermaid" and not has_graphviz():
            notes.append(_NO_PICTURES)
    if arguments.check:
        return _check(call, files, notes)
    write_all(files)
    return call.report({"written": list(map(str, files))}, [f"Wrote {path}" for path in files] + notes)


def _kind_of(file: Path | None) -> str:
    if file is None:
        return "mermaid"
    return _KINDS.get(file.suffix.lower(), "mermaid")


def _route(machine: AnyMachine, run: str, export: str | None) -> Route:
    name = None if run == "last" else run
    route = route_in_export(machine, name, export) if export else route_in(machine, name, load_settings().database)
    if route is None:
        wanted = f"the {machine.name} {run}" if name else f"any {machine.name}"
        log_command = f"bach log {path_word(export)}" if export else "bach log"
        raise BachError(
            f"{export or 'The log'} has no event of {wanted}.",
            f"See its instances: {log_command} --machine {machine.name}",
        )
    return route


def _print(call: Call, machine: AnyMachine, kind: str, route: Route | None) -> int:
    if kind == "png" and (call.as_json or sys.stdout.isatty()):
        call.error("a PNG needs a file: add -o FILE.png")
    content = drawn(machine, kind, route)
    if call.as_json:
        return call.report({"machine": machine.name, "format": kind, "diagram": content.decode()}, [])
    sys.stdout.buffer.write(content)
    return 0


def _check(call: Call, files: dict[Path, bytes], notes: list[str]) -> int:
    stale = [str(path) for path, content in files.items() if not is_current(path, content)]
    if stale:
        raise BachError(f"Out of date: {', '.join(stale)}.", "Run the same command without --check.")
    return call.report({"current": list(map(str, files))}, ["The diagrams are up to date.", *notes])
