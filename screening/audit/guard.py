"""Triggers that make the audit table append-only. The one update allowed seals an entry."""

from django.db.backends.base.base import BaseDatabaseWrapper

_CONTENT = "id, at, user_id, action, is_look, patient_pk, target, detail, signature"
_TRIGGERS = {
    "audit_no_delete": ("DELETE", "TRUE"),
    "audit_no_edit": (f"UPDATE OF {_CONTENT}", "TRUE"),
    "audit_sealed_once": ("UPDATE OF position, link", "OLD.position IS NOT NULL"),
}
_POSTGRESQL_REFUSAL = """
    CREATE OR REPLACE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'The audit log is append-only'; END $$
"""
_ACTIONS = {
    "sqlite": "BEGIN SELECT RAISE(ABORT, 'The audit log is append-only'); END",
    "postgresql": "EXECUTE FUNCTION audit_refuse()",
}


def install(connection: BaseDatabaseWrapper) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(_POSTGRESQL_REFUSAL)
        for name, (event, condition) in _TRIGGERS.items():
            cursor.execute(
                f"CREATE TRIGGER {name} BEFORE {event} ON audit_entry "
                f"FOR EACH ROW WHEN ({condition}) {_ACTIONS[connection.vendor]}"
            )


def remove(connection: BaseDatabaseWrapper) -> None:
    table = " ON audit_entry" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for name in _TRIGGERS:
            cursor.execute(f"DROP TRIGGER IF EXISTS {name}{table}")
