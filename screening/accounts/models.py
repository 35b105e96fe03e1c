"""Staff, the sites they work at, and their API tokens."""

from functools import cached_property
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    UPLOADER = "uploader", _("Photographer")
    OPHTHALMOLOGIST = "ophthalmologist", _("Ophthalmologist")
    COORDINATOR = "coordinator", _("Coordinator")
    ADMIN = "admin", _("Admin")


class SiteQuerySet(models.QuerySet["Site"]):
    def default(self) -> "Site":
        """The site used when none is named: the programme's first."""
        first = self.order_by("pk").first()
        return first or self.get_or_create(code="main", defaults={"name": "Main site"})[0]

    def visible_to(self, user: "User") -> Self:
        return self if user.sees_every_site else self.filter(pk__in=user.site_ids)


class Site(models.Model):
    """A part of the programme whose patients are hidden from the staff of other parts."""

    name = models.CharField(_("name"), max_length=120, unique=True)
    code = models.SlugField(
        _("code"),
        max_length=30,
        unique=True,
        help_text=_("A short name for files and the API, such as north."),
    )
    address = models.TextField(_("address"), blank=True, max_length=500)
    phone = models.CharField(_("phone"), max_length=40, blank=True)

    objects = SiteQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        verbose_name = _("site")

    def __str__(self) -> str:
        return self.name


class User(AbstractBaseUser):
    """A member of staff. Users are disabled, never deleted, so their work keeps its author."""

    username = models.CharField(
        _("username"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    full_name = models.CharField(_("full name"), max_length=150, blank=True)
    email = models.EmailField(_("email address"), blank=True)
    role = models.CharField(_("role"), max_length=20, choices=Role)
    sites = models.ManyToManyField(Site, verbose_name=_("sites"), blank=True, related_name="users")
    all_sites = models.BooleanField(_("every site, including any added later"), default=False)
    is_active = models.BooleanField(default=True)
    date_joined = models.DateTimeField(default=timezone.now)
    # Part of every session's signature: raising it signs the user out everywhere.
    session_epoch = models.PositiveIntegerField(default=0, editable=False)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        ordering = ["username"]
        verbose_name = _("user")
        constraints = [
            models.UniqueConstraint(
                Lower("email"),
                condition=~models.Q(email=""),
                name="one_user_per_email",
                violation_error_message=_("Another user has this email address."),
            )
        ]

    def __str__(self) -> str:
        return self.display_name

    @property
    def display_name(self) -> str:
        return self.full_name or self.username

    @property
    def sees_every_site(self) -> bool:
        return self.all_sites or self.role == Role.ADMIN

    @cached_property
    def site_ids(self) -> list[int]:
        sites = Site.objects.all() if self.sees_every_site else self.sites.all()
        return list(sites.order_by("pk").values_list("pk", flat=True))

    @property
    def home_site(self) -> Site:
        """Where this user's new patients go when no site is named."""
        return self.sites.order_by("pk").first() or Site.objects.default()

    def can_see(self, site_id: int) -> bool:
        return self.sees_every_site or site_id in self.site_ids

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        signature = super()._get_session_auth_hash(secret)  # type: ignore[misc]
        return f"{signature}.{self.session_epoch}"


class ApiToken(models.Model):
    """Only a hash is kept, so a copy of the database opens nothing."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(_("name"), max_length=80)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name
