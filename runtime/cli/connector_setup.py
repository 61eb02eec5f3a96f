"""`bach connector add` and `remove`."""

import argparse
import getpass
import re
import sys
from dataclasses import replace
from typing import Any

from runtime.bridge.connectors.catalog import open_connector
from runtime.bridge.pairing import Pairing
from runtime.cli import steering_setup
from runtime.cli.call import Call, read_input, tell, warn
from runtime.cli.next_step import step_after_saving
from runtime.config.chat_services import CHAT_SERVICES
from runtime.config.connectors import ConnectorOptions, connector_sections, keys_of, read_options
from runtime.config.saving import save_section
from runtime.config.section import Section
from runtime.config.settings import Settings, load_settings
from runtime.eventlog.engine import Engine
from runtime.service.runs import live_run
from runtime.system.errors import BachError, UsageError
from statemachines.daemon import DAEMON

PAIRING_SECONDS = 120
TOKEN_LIMIT = 4096
_SIGNAL_SOCKET = "tcp://127.0.0.1:7583"
_LISTS = ("allow", "channels")
FLAG_KEYS = ("token_env", "notify", "base_url", "account", "todo", "allow_anyone", *_LISTS)
"""The keys of a section that a flag of `add` sets."""


def add(call: Call) -> int:
    call.epilog = "The token is asked for, or read from standard input. Run it again to change a connector."
    call.add_argument("name", type=str.lower, choices=CHAT_SERVICES)
    call.add_argument("--token-env", metavar="VARIABLE", help="take the token from there, and do not save it")
    call.add_argument("--new-token", action="store_true", help="ask for the token although one is saved")
    call.add_argument("--allow", action="append", metavar="ID", help="add a sender who is heard")
    call.add_argument("--notify", metavar="CHAT", help="where notices and bach msg send go")
    call.add_argument("--base-url", metavar="URL", help=f"where the service is; for signal also {_SIGNAL_SOCKET}")
    call.add_argument("--channel", action="append", dest="channels", metavar="ID", help="discord: also read this one")
    call.add_argument("--account", metavar="NUMBER", help="signal: which of signal-cli's accounts")
    call.add_argument("--todo", metavar="ENTITY", help="homeassistant: the list that is the inbox")
    call.add_argument("--allow-anyone", action="store_true", help="homeassistant: obey whoever can edit that list")
    steering_setup.add_flags(call)
    call.add_timeout(f"{PAIRING_SECONDS}, for your message to the bot")
    arguments, settings = _parse(call), load_settings()
    name = arguments.name
    is_new = name not in connector_sections(settings)
    values = _values(call, settings, arguments)
    options = _options(settings, name, values)
    account = open_connector(options).check()
    save_section(settings, name, values)
    if CHAT_SERVICES[name].how_to_allow and not (options.allow or options.channels):
        raise BachError(f"{name} is saved, but nobody is allowed to write yet.", CHAT_SERVICES[name].how_to_allow)
    if "allow" in keys_of(name) and not options.allow:
        values |= _pair(options, account, PAIRING_SECONDS if arguments.timeout is None else arguments.timeout)
        options = _options(settings, name, values)
        save_section(settings, name, values)
    if name == "signal" and "base_url" not in values:
        tell(f"For a lasting subscription, run signal-cli with --tcp, and add: --base-url {_SIGNAL_SOCKET}")
    if options.advice:
        warn(options.advice)
    lines = [f"{name} works as {account}, and is saved in {settings.config}."]
    if options.allow:
        lines.append(f"It hears {', '.join(options.allow)}.")
    lines += steering_setup.offer(call, arguments, options, is_new)
    lines.append(_next_step(settings))
    return call.report({"name": name, "account": account, "allow": options.allow, "notify": options.notify}, lines)


def remove(call: Call) -> int:
    call.add_argument("name", type=str.lower, choices=CHAT_SERVICES)
    call.add_dry_run()
    arguments, settings = call.parse(), load_settings()
    name = arguments.name
    connectors = Section(settings.config, "connectors", settings.sections.get("connectors", {}), CHAT_SERVICES)
    is_set_up = name in connectors.given
    if not is_set_up:
        lines = [f"{name} is not set up."]
    elif arguments.dry_run:
        lines = [f"Would remove {name} from {settings.config}, with any token saved there. Its messages would stay."]
    else:
        save_section(settings, name, None)
        lines = [f"Removed {name} from {settings.config}. Its messages are kept."]
        if live_run(Engine(settings), DAEMON):
            lines.append(_next_step(settings))
    return call.report({"name": name, "removed": is_set_up, "dry_run": arguments.dry_run}, lines)


def _parse(call: Call) -> argparse.Namespace:
    """Parses the arguments. An error does not repeat a word that is not understood, since that may be a token."""
    try:
        return call.parse()
    except UsageError as error:
        cause = re.sub(r"(unrecognized arguments|invalid choice): .*?( \(choose from .*\))?\.$", r"\1\2.", error.cause)
        if cause == error.cause:
            raise
        raise UsageError(cause, f"{call.epilog} See: {call.prog} --help") from None


def _values(call: Call, settings: Settings, arguments: argparse.Namespace) -> dict[str, Any]:
    """What is saved, changed by the flags."""
    name, keys = arguments.name, keys_of(arguments.name)
    saved = connector_sections(settings).get(name)
    values: dict[str, Any] = dict(saved.given) if saved else {}
    for key in FLAG_KEYS:
        if not (given := getattr(arguments, key)):
            continue
        if key not in keys:
            call.error(f"--{key.replace('_', '-').removesuffix('s')} is not for {name}")
        if key in _LISTS:
            given = _extended(values.get(key, []), given)
        values[key] = given
    if arguments.token_env:
        values.pop("token", None)
    elif "token" in keys and (arguments.new_token or not values.keys() & {"token", "token_env"}):
        _options(settings, name, values, with_token=False)  # a wrong flag shows before the question
        values.pop("token_env", None)
        values["token"] = _ask_for_token(name)
    return values


def _extended(saved: object, flags: list[str]) -> list[int | str]:
    """The saved ids and those of the flags, each once. One flag may give several, with commas between them."""
    words = list(saved) if isinstance(saved, list) else [saved]
    for flag in flags:
        words += flag.split(",")
    return list(dict.fromkeys(_number_or_text(str(word).strip()) for word in words))


def _options(settings: Settings, name: str, values: dict[str, Any], with_token: bool = True) -> ConnectorOptions:
    return read_options(name, Section("Not saved", f"connectors.{name}", values, keys_of(name)), with_token)


def _number_or_text(word: str) -> int | str:
    return int(word) if word.isascii() and word.isdecimal() and len(word) < 19 else word


def _ask_for_token(name: str) -> str:
    if sys.stdin and sys.stdin.isatty():
        tell(CHAT_SERVICES[name].how_to_get_token)
        try:
            token = getpass.getpass("Paste the token (it is not shown): ")
        except EOFError:
            token = ""
    else:
        token = read_input(TOKEN_LIMIT).decode("utf-8-sig", errors="replace")
    if not token.strip() or len(token) > TOKEN_LIMIT:
        raise BachError("No token was given.", CHAT_SERVICES[name].how_to_get_token)
    return token.strip().strip("\"'")


def _pair(options: ConnectorOptions, account: str, seconds: float) -> dict[str, Any]:
    """Has the user send a code to the bot, and returns the settings that admit its sender."""
    pairing = Pairing(open_connector(replace(options, poll_seconds=min(options.poll_seconds, 2))))
    tell(f"The token is good. Now write this to {account}, from the account that is to be heard:")
    tell(f"    /start {pairing.code}")
    if options.name == "telegram":
        tell(f"Or open https://t.me/{account.removeprefix('@')}?start={pairing.code} and press Start.")
    if (message := pairing.wait(seconds)) is None:
        raise BachError(
            f"The code did not arrive within {seconds:g} s. The token is saved, and nobody is allowed yet.",
            f"Stop any daemon that polls this bot, and run again: bach connector add {options.name}",
        )
    return {
        "allow": [_number_or_text(message.sender_ids[0])],
        "notify": options.notify or message.chat,
    }


def _next_step(settings: Settings) -> str:
    return step_after_saving(settings, "Start the daemon: bach bridge run")
