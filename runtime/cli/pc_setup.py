"""`bach pc invite` and `bach pc join`."""

import getpass
import os
import secrets
import sys
from contextlib import closing

from runtime.cli.call import Call, output_path, read_input, tell, warn
from runtime.cli.next_step import step_after_saving
from runtime.config.chat_services import CHAT_SERVICES
from runtime.config.connectors import connector_sections, keys_of, read_options
from runtime.config.invitation import CODE_LIMIT, SHARED_KEYS, Invitation, is_code, read_code
from runtime.config.saving import save_keys, save_section, save_top_section
from runtime.config.section import Section
from runtime.config.settings import Settings, load_settings
from runtime.config.steering import read_steering
from runtime.exchange.choice import can_carry_mail, check_secret
from runtime.exchange.looking import names_in_store
from runtime.partners.addresses import is_same_pc
from runtime.system.atomic_files import put
from runtime.system.clock import Clock
from runtime.system.errors import BachError, explaining
from runtime.system.paths import is_inside, real_path
from runtime.system.synced import sync_service
from runtime.torch.choice import choose_store

_STORES = "folder:PATH in a synced folder, or postgresql://..."


def invite(call: Call) -> int:
    call.epilog = "The code holds the shared secret and your connectors' tokens. Never put it into the torch's store."
    call.add_argument("--torch", metavar="STORE", help=f"the store for all PCs, if none is set yet: {_STORES}")
    call.add_argument("-o", "--output", type=output_path, metavar="FILE", help="write the code to this file")
    arguments = call.parse()
    before = load_settings()
    settings = load_settings(torch=arguments.torch)
    check_secret(settings)
    store = _reached_store(settings, f"Give one that all your PCs reach: bach pc invite --torch {_STORES}")
    if arguments.output:
        _refuse_shared_place(arguments.output, store)
    new_keys: dict[str, object] = {}
    if arguments.torch:
        new_keys["torch"] = store if store.startswith("folder:") else settings.torch
    if not settings.shared_secret:
        new_keys |= {"shared_secret": secrets.token_urlsafe(32), "tray_stands_by": True}
    settings = settings._replace(**new_keys)  # type: ignore[arg-type]
    code = _invitation(settings, store).as_code()
    if arguments.output:
        with explaining(f"write {arguments.output}"):
            put(os.path.abspath(arguments.output), f"{code}\n".encode(), like=0o600)
    if new_keys:
        save_keys(settings, new_keys)
        tell(f"Saved {', '.join(new_keys)} in {settings.config}. {_next_step(before, 'bach tray')}")
    if arguments.output:
        lines = [f"Wrote {arguments.output}. Take it to the other PC, run `bach pc join FILE` there, and delete it."]
    else:
        tell("On the other PC, run `bach pc join` and paste this. Whoever has it can drive your agents.")
        lines = [code]
    return call.report({"code": None if arguments.output else code, "file": arguments.output, "store": store}, lines)


def join(call: Call) -> int:
    call.epilog = "Without CODE or FILE it asks for the code, which then stays out of your shell's history."
    call.add_argument("code", nargs="?", metavar="CODE|FILE", help="what bach pc invite has made")
    call.add_argument("--torch", metavar="STORE", help="the same store, if this PC has another path or address for it")
    call.add_argument("--name", metavar="PC", help="this PC's name (default: its pc_name)")
    call.add_argument("--force", action="store_true", help="replace another torch or shared_secret that is set here")
    arguments = call.parse()
    if arguments.name is not None and not arguments.name.strip():
        call.error("--name is empty")
    invitation, before = read_code(_code_text(arguments.code)), load_settings(pc_name=arguments.name)
    keys = {**invitation.keys, "pc_name": before.pc_name, "torch": arguments.torch or invitation.keys["torch"]}
    settings = load_settings(**{key: str(value) for key, value in keys.items()})
    if is_same_pc(settings.pc_name, invitation.pc):
        raise BachError(
            f"The PC that invites is called {invitation.pc} too.",
            "On another PC, give that a name of its own: --name PC",
        )
    store = _reached_store(settings, f"Give the store of {invitation.pc}.")
    if store.startswith("folder:"):
        keys["torch"] = store
    if not arguments.force:
        _refuse_to_replace(before, settings, store)
    others = names_in_store(settings, store)
    connectors = {
        name: values for name, values in invitation.connectors.items() if name not in connector_sections(before)
    }
    for name, values in connectors.items():
        _check_connector(name, dict(values), invitation.pc)
    save_keys(settings, keys)
    for name, values in connectors.items():
        save_section(settings, name, values)
    if invitation.steering and "steering" not in before.sections:
        save_top_section(settings, "steering", invitation.steering)
    for key in keys:
        if os.environ.get(f"BACH_{key.upper()}", str(keys[key])) != str(keys[key]):
            warn(f"BACH_{key.upper()} is set, and counts before what was saved. Unset it.")
    lines = [f"{settings.pc_name} is set up in {settings.config}, with {', '.join(connectors) or 'no new connector'}."]
    if others:
        lines.append(f"In the store are: {', '.join(others)}.")
    elif store.startswith("folder:") and not os.path.isdir(folder := store.removeprefix("folder:")):
        lines.append(f"{folder} does not exist yet. If that path is wrong, join again with --torch and --force.")
    else:
        lines.append(
            f"{invitation.pc} is not in the store yet. Start or restart its daemon, and let the sync catch up."
        )
    lines.append(_next_step(before, "bach tray --standby"))
    return call.report({"pc": settings.pc_name, "store": store, "connectors": list(connectors), "pcs": others}, lines)


def _reached_store(settings: Settings, remedy: str) -> str:
    """Returns its name, once it has been read."""
    with closing(choose_store(settings, Clock())) as store:
        if not can_carry_mail(store.name):
            raise BachError(f"The torch store {store.name} cannot carry mail between PCs.", remedy)
        try:
            store.read()
        except BachError as error:
            raise BachError(error.cause, f"{error.remedy} Another path or address goes in --torch.") from None
        return store.name


def _invitation(settings: Settings, store: str) -> Invitation:
    keys = {key: getattr(settings, key) for key in SHARED_KEYS}
    if store.startswith("folder:"):
        keys["torch"] = f"folder:{_from_home(store.removeprefix('folder:'))}"
    connectors = connector_sections(settings)
    read_steering(settings)  # a mistake is not passed on
    steering = settings.sections.get("steering", {})
    assert isinstance(steering, dict)
    return Invitation(settings.pc_name, keys, {name: each.given for name, each in connectors.items()}, steering)


def _from_home(path: str) -> str:
    """The home folder differs from PC to PC, and a sync service's folder in it mostly does not."""
    home = os.path.expanduser("~")
    return f"~/{os.path.relpath(path, home).replace(os.sep, '/')}" if is_inside(path, home) else path


def _refuse_shared_place(path: str, store: str) -> None:
    path = real_path(os.path.abspath(path))
    is_in_store = store.startswith("folder:") and is_inside(path, real_path(store.removeprefix("folder:")))
    if is_in_store or sync_service(path):
        raise BachError(
            f"{path} is in a synced folder, whose provider would get the secret. Nothing was written.",
            "Write it elsewhere, and carry it on a stick, by ssh or in a password manager.",
        )


def _refuse_to_replace(before: Settings, settings: Settings, store: str) -> None:
    with closing(choose_store(before, Clock())) as own:
        has_other_torch = own.name not in ("sqlite", store)
    if has_other_torch or before.shared_secret not in ("", settings.shared_secret):
        what = "torch" if has_other_torch else "shared_secret"
        raise BachError(f"This PC has another {what} already. Nothing was changed.", "To replace it, add: --force")


def _check_connector(name: str, values: dict[str, object], inviter: str) -> None:
    Section("The invitation", "connectors", {name: values}, CHAT_SERVICES)
    options = read_options(name, Section("The invitation", f"connectors.{name}", values, keys_of(name)), False)
    if "token_env" in values:
        warn(f"{name} takes its token from {values['token_env']}. Set that variable for the daemon here too.")
    if options.is_local:
        warn(f"{name} is at {options.base_url}, which meant {inviter}. See: bach connector add {name} --base-url URL")


def _code_text(given: str | None) -> str:
    if given and is_code(given):
        return given
    if given and given != "-":
        if not os.path.isfile(given):  # it may be a part of the code, so it is not repeated
            raise BachError("That is neither an invitation nor a file.", "Give what `bach pc invite` has made.")
        with explaining(f"read {given}"), open(given, "rb") as file:
            content = file.read(CODE_LIMIT)
    elif sys.stdin and sys.stdin.isatty():
        try:
            return getpass.getpass("Paste the code (it is not shown): ")
        except EOFError:
            return ""
    else:
        content = read_input(CODE_LIMIT)[:CODE_LIMIT]
    return content.replace(b"\0", b"").decode("ascii", errors="ignore")  # PowerShell's > writes UTF-16


def _next_step(settings: Settings, command: str) -> str:
    how_to_start = f"Start the daemon with `{command}`, and at each log-in with `bach tray autostart on`."
    return step_after_saving(settings, how_to_start)
