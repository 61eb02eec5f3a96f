"""A PostgreSQL URL, split into what may be shown and what may not."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from runtime.system.errors import BachError


@dataclass(frozen=True)
class Address:
    """Where a PostgreSQL store is, and how to log in there."""

    name: str
    """The URL without password or options."""
    parameters: dict[str, str]

    __repr__ = object.__repr__  # the parameters may hold a password

    @classmethod
    def parse(cls, url: str) -> "Address":
        """No error repeats any of the URL: where it is malformed, any part may be the password."""
        try:
            import psycopg
        except ImportError:
            raise BachError(
                "The PostgreSQL store needs psycopg.",
                'Install bach with that extra. In its clone: pipx install --force ".[postgres]"',
            ) from None

        malformed = BachError(
            "The torch's PostgreSQL URL is malformed.",
            "Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with %40 %2F %3F %25 for @ / ? % in the password.",
        )
        scheme, _, rest = url.partition("://")
        try:
            parsed = psycopg.conninfo.conninfo_to_dict(f"{scheme.lower()}://{rest}")
        except (psycopg.Error, UnicodeError):
            raise malformed from None
        parameters = {key: str(value) for key, value in parsed.items()}
        user, host, port, database = (parameters.get(key, "") for key in ("user", "host", "port", "dbname"))
        runs_on = re.search("[@/?]", rest.rpartition("@")[0]) or re.search("[=&]", user + host + database)
        if not rest or runs_on or not re.fullmatch(r"[\d,]*", port):
            raise malformed
        server = f"[{host}]" if ":" in host else quote(host, safe=",")
        if user:
            server = f"{quote(user)}@{server}"
        if port:
            server = f"{server}:{port}"
        return cls(f"postgresql://{server}/{quote(database)}", parameters)

    def without_secrets(self, text: str) -> str:
        for secret in filter(None, map(self.parameters.get, ("password", "sslpassword"))):
            text = text.replace(secret, "***")
        return text
