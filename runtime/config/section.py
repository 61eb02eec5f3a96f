"""One section of config.toml. An error names file, section, key and remedy, and never a value: it may be a token."""

import difflib
import re
from collections.abc import Collection

from runtime.config.settings import parse_seconds, plain_key
from runtime.system.errors import BachError


class Section:
    """Gives out the values of one TOML table, each checked for its type and form. It refuses unknown keys."""

    def __init__(self, path: str, title: str, table: object, keys: Collection[str]) -> None:
        self._path = path
        self._title = title
        if not isinstance(table, dict):
            raise self.error("is not a section", f"Write [{title}] on a line of its own, and its keys below.")
        self.given = {plain_key(key): value for key, value in table.items()}
        if len(self.given) < len(table):
            raise self.error("sets a key twice", "Remove one of the two lines.")
        for key in self.given:
            if key not in keys:
                close = difflib.get_close_matches(key, keys, n=1)
                remedy = f"The keys are {', '.join(keys)}. Other settings stand above the first section."
                raise self.error(f"has an unknown key {key}", f"Did you mean {close[0]}?" if close else remedy)

    def section(self, key: str, keys: Collection[str]) -> "Section":
        return Section(self._path, f"{self._title}.{key}", self.given[key], keys)

    def text(self, key: str, pattern: str = "[^\0]+", form: str = "text") -> str | None:
        return self._checked(key, self.given[key], pattern, form) if key in self.given else None

    def texts(self, key: str, pattern: str, form: str) -> tuple[str, ...]:
        """A list of texts. One value counts as a list of one."""
        values = self.given.get(key, [])
        if not isinstance(values, list):
            values = [values]
        return tuple(self._checked(key, each, pattern, form) for each in values)

    def seconds(self, key: str, default: float) -> float:
        seconds = parse_seconds(self.given.get(key, default))
        if not seconds or seconds > 86400:
            raise self.error(f"has a wrong {key}", "Give a positive number of seconds, up to a day.")
        return seconds

    def flag(self, key: str) -> bool:
        value = self.given.get(key, False)
        if not isinstance(value, bool):
            raise self.error(f"has a wrong {key}", "Write true or false, without quotes.")
        return value

    def error(self, words: str, remedy: str) -> BachError:
        return BachError(f"{self._path}: [{self._title}] {words}.", remedy)

    def _checked(self, key: str, value: object, pattern: str, form: str) -> str:
        if type(value) not in (str, int) or not re.fullmatch(pattern, str(value).strip(), re.ASCII):
            raise self.error(f"has a wrong {key}", f"Give {form}.")
        return str(value).strip()
