"""Who may open a route. A route that declares nothing is refused to everyone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from screening.accounts.models import Role, User

View = TypeVar("View")

EVERYONE = tuple(Role)
MANAGERS = (Role.COORDINATOR, Role.ADMIN)
READING_METHODS = ("GET", "HEAD", "OPTIONS")


class SignedInRequest(HttpRequest):
    """For annotating views behind `allow`, whose user is never anonymous."""

    user: User


@dataclass(frozen=True)
class Policy:
    read: frozenset[str] = frozenset()
    write: frozenset[str] = frozenset()
    is_public: bool = False

    def permits(self, user: object, method: str | None) -> bool:
        if self.is_public:
            return True
        roles = self.read if method in READING_METHODS else self.write
        return isinstance(user, User) and user.is_active and user.role in roles


def allow(*roles: str, write: Iterable[str] | None = None) -> Callable[[View], View]:
    """Open a function or class view to these roles; `write` names others for unsafe methods."""
    policy = Policy(frozenset(roles), frozenset(roles if write is None else write))
    return lambda view: _declare(view, policy)


def public(view: View) -> View:
    """Open a view without sign-in."""
    return _declare(view, Policy(is_public=True))


def policy_of(view: Any) -> Policy | None:
    """The policy of a URL's callback, which for a class view is declared on the class."""
    for holder in (view, getattr(view, "view_class", None), getattr(view, "cls", None)):
        if policy := getattr(holder, "access_policy", None):
            return policy
    return None


def signed_in_user(request: Any) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def _declare(view: View, policy: Policy) -> View:
    view.access_policy = policy  # type: ignore[attr-defined]
    return view
