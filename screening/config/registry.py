"""What each app adds to the product. Lower apps reach higher ones only through these lists."""

from django.utils.translation import gettext_lazy as _

from screening.config.entries import Duty, Link, Service, Step

UPLOADER, GRADER, COORDINATOR, ADMIN = "uploader", "ophthalmologist", "coordinator", "admin"
MANAGERS = (COORDINATOR, ADMIN)
EVERYONE = (UPLOADER, GRADER, *MANAGERS)

APPS = [
    "screening.ui",
    "screening.accounts",
    "screening.audit",
]

NAVIGATION: list[Link] = [
    Link(_("Account"), "accounts:profile", EVERYONE, section="settings"),
]

HOMES = {
    UPLOADER: "accounts:profile",
    GRADER: "accounts:profile",
    COORDINATOR: "accounts:profile",
    ADMIN: "accounts:profile",
}

# Called with a visit, inside the caller's transaction, whenever something about it changes.
VISIT_CHANGED = ""

DUTIES: list[Duty] = [
    Duty("screening.audit.chain.seal", seconds=10),
]

SERVICES: list[Service] = [
    # Each is off until its variable is set.
]

SETUP_STEPS: list[Step] = [
    # In the order a new admin should take them.
]
