"""Django's settings, from environment variables. The defaults suit one machine on loopback."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import tzlocal
from csp.constants import NONE, SELF

from screening.config import registry
from screening.config.environment import (
    address,
    data_folder,
    env,
    identity_providers,
    number,
    secret_key,
)
from screening.config.jobs import *  # noqa: F403
from screening.config.rest import *  # noqa: F403

django_stubs_ext.monkeypatch()

# A wheel carries templates, static files and translations inside the package.
_PACKAGE = Path(__file__).resolve().parent.parent
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATA_DIR = data_folder()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY = secret_key(DATA_DIR)
SECRET_KEY_FALLBACKS = env.list("SIGHTLINE_OLD_SECRET_KEYS", default=[])
DEBUG = False
PROGRAMME_NAME = env.str("SIGHTLINE_PROGRAMME_NAME", "Diabetic eye screening")

# The apps and what they register

INSTALLED_APPS = [
    "screening.config",
    *registry.APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "csp",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
NAVIGATION = registry.NAVIGATION
HOMES = registry.HOMES
VISIT_CHANGED = registry.VISIT_CHANGED
PERSON_CHANGED = registry.PERSON_CHANGED
DUTIES = registry.DUTIES
ON_START = registry.ON_START
SERVICES = registry.SERVICES
SETUP_STEPS = registry.SETUP_STEPS

# Serving

BASE_URL = address()
BEHIND_TLS = BASE_URL.startswith("https://")
ALLOWED_HOSTS = [urlsplit(BASE_URL).hostname or "", "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [BASE_URL] if BEHIND_TLS else []
ROOT_URLCONF = "screening.config.urls"
LARGEST_REQUEST = 4 * 2**30
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "screening.service.spooling.middleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "screening.accounts.middleware.IdleTimeoutMiddleware",
    "screening.accounts.middleware.AccessMiddleware",
]
SECURE_SSL_REDIRECT = BEHIND_TLS
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$", r"^api/"]  # The API refuses instead.
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_TLS else None
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_TLS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_TLS
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BEHIND_TLS
SESSION_COOKIE_NAME = "__Host-sessionid" if BEHIND_TLS else "sessionid"
CSRF_COOKIE_NAME = "__Host-csrftoken" if BEHIND_TLS else "csrftoken"
CSRF_COOKIE_HTTPONLY = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
        # An identity provider is reached by a redirect from a form, so it cannot be listed here
        # when the provider's own pages redirect again.
        "form-action": None if env.str("SIGHTLINE_OIDC_ISSUER", "") else [SELF],
    }
}

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "screening.ui.forms.Renderer"
# Messages name patients, so they stay on the server and out of cookies.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 300
WHITENOISE_ALLOW_ALL_ORIGINS = False
LANGUAGE_CODE = env.str("SIGHTLINE_LANGUAGE", "en-gb")
LANGUAGES = [("en-gb", "English"), ("es", "Español")]
LANGUAGE_COOKIE_NAME = "__Host-language" if BEHIND_TLS else "language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_HTTPONLY = True
LANGUAGE_COOKIE_SAMESITE = "Lax"
LANGUAGE_COOKIE_SECURE = BEHIND_TLS
FORMAT_MODULE_PATH = "screening.ui.formats"
LOCALE_PATHS = [ASSETS / "locale"]
TIME_ZONE = env.str("SIGHTLINE_TIME_ZONE", "") or tzlocal.get_localzone_name() or "UTC"

# State

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "sightline.sqlite3"}
if "sqlite" in _database["ENGINE"]:
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;",
    }
else:
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
    # Compiling the long reporting queries takes PostgreSQL far longer than running them.
    _database["OPTIONS"].setdefault("options", "-c jit=off")
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
CACHES = {
    # Shared by every machine, so a sign-in throttle cannot be dodged by reaching another one.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "local": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}
MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "screening.config.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.str("SIGHTLINE_S3_BUCKET", ""):
    STORAGES["default"] = {
        "BACKEND": "screening.config.s3.BucketStorage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": env.str("SIGHTLINE_S3_ENDPOINT", "") or None,
        },
    }

# Mail

MAIL_CONFIGURED = bool(env.str("SIGHTLINE_MAIL_URL", ""))
vars().update(env.email_url_config(env.str("SIGHTLINE_MAIL_URL", "") or "dummymail://"))
DEFAULT_FROM_EMAIL = env.str("SIGHTLINE_MAIL_FROM", "") or f"sightline@{ALLOWED_HOSTS[0]}"
EMAIL_TIMEOUT = 20

# Signing in

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
_VALIDATION = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATION}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_VALIDATION}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATION}.UserAttributeSimilarityValidator"},
    {"NAME": "screening.accounts.passwords.NotObviousValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
IDLE_TIMEOUT_SECONDS = 60 * number("SIGHTLINE_IDLE_MINUTES", 30, least=1)
SESSION_COOKIE_AGE = 12 * 3600
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
REQUIRE_SECOND_FACTOR = env.bool("SIGHTLINE_REQUIRE_TOTP", BEHIND_TLS)
ALLAUTH_TRUSTED_PROXY_COUNT = number("SIGHTLINE_PROXY_COUNT", 1 if BEHIND_TLS else 0)
ACCOUNT_ADAPTER = "screening.accounts.adapters.AccountAdapter"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_PRESERVE_USERNAME_CASING = False
# A whole clinic often shares one address, so the tight limit is per account.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip", "login_failed": "30/m/ip,5/300s/key"}
ACCOUNT_REAUTHENTICATION_TIMEOUT = 15 * 60
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_EMAIL_NOTIFICATIONS = MAIL_CONFIGURED
ACCOUNT_EMAIL_SUBJECT_PREFIX = "Sightline: "
ACCOUNT_FORMS = {
    "login": "screening.accounts.sign_in_forms.SignInForm",
    "change_password": "screening.accounts.sign_in_forms.ChangePasswordForm",
    "reset_password_from_key": "screening.accounts.sign_in_forms.ChoosePasswordForm",
}
SOCIALACCOUNT_ADAPTER = "screening.accounts.oidc.ProviderAdapter"
SOCIALACCOUNT_AUTO_SIGNUP = False
SOCIALACCOUNT_PROVIDERS = {
    "openid_connect": {
        "provider_class": "screening.accounts.oidc_provider.Provider",
        "APPS": identity_providers(),
    }
}
MFA_ADAPTER = "screening.accounts.adapters.SecondFactorAdapter"
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "Sightline"
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True

# Logs

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "screening.config.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "screening": {"level": env.str("SIGHTLINE_LOG_LEVEL", "INFO").upper()},
        "waitress.queue": {"level": "ERROR"},
    },
}

# The apps' own settings

ENGINE = env.str("SIGHTLINE_ENGINE", "")
HOLD_DAYS = env.int("SIGHTLINE_HOLD_DAYS", 2)
MACHINE_RESULT_HIDDEN = registry.MACHINE_RESULT_HIDDEN
PROTOCOL_VERSION = registry.PROTOCOL_VERSION
FIELDS_PER_EYE = registry.FIELDS_PER_EYE
LOCATE_MODEL = registry.LOCATE_MODEL
SHADOW_MODELS = registry.SHADOW_MODELS
PATIENT_PANELS = registry.PATIENT_PANELS
PATIENT_SIDE_PANELS = registry.PATIENT_SIDE_PANELS
VISIT_PANELS = registry.VISIT_PANELS
VISIT_SUMMARIES = registry.VISIT_SUMMARIES
QUEUE_NOTICES = registry.QUEUE_NOTICES
HOME_NOTICES = registry.HOME_NOTICES
ADMIN_NOTICES = registry.ADMIN_NOTICES
WATCH_FOLDER = env.str("SIGHTLINE_WATCH_FOLDER", "")
DICOM_PORT = number("SIGHTLINE_DICOM_PORT", 0)
DICOM_HOST = env.str("SIGHTLINE_DICOM_HOST", "") or "127.0.0.1"
DICOM_AE_TITLE = env.str("SIGHTLINE_DICOM_AE_TITLE", "") or "SIGHTLINE"
FHIR_URL = env.str("SIGHTLINE_FHIR_URL", "").rstrip("/")
FHIR_ID_SYSTEM = env.str("SIGHTLINE_FHIR_ID_SYSTEM", "")
FHIR_TOKEN = env.str("SIGHTLINE_FHIR_TOKEN", "")
FHIR_TOKEN_URL = env.str("SIGHTLINE_FHIR_TOKEN_URL", "")
FHIR_CLIENT_ID = env.str("SIGHTLINE_FHIR_CLIENT_ID", "")
FHIR_CLIENT_SECRET = env.str("SIGHTLINE_FHIR_CLIENT_SECRET", "")
FHIR_SCOPE = env.str("SIGHTLINE_FHIR_SCOPE", "")
METRICS_TOKEN = env.str("SIGHTLINE_METRICS_TOKEN", "")
