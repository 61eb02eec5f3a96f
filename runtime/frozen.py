"""What a frozen dataclass is, without its cost at import: a command would spend a third of its time making them."""

from typing import Any, ClassVar, NoReturn, Self, dataclass_transform


@dataclass_transform(frozen_default=True)
class Frozen:
    _names: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._names = tuple(cls.__annotations__)

    def __init__(self, *values: object, **named: object) -> None:
        self.__dict__.update(zip(self._names, values), **named)  # noqa: B905  (the keyword costs as much as the rest)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} cannot be changed")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frozen) and type(other) is type(self) and fields_of(other) == fields_of(self)

    def __hash__(self) -> int:
        return hash(tuple(fields_of(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in fields_of(self).items())})"

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**fields_of(self) | changes)


def fields_of(record: Frozen) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record._names}
