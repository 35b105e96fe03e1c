from typing import Any

from django.db import migrations


def add_default_site(apps: Any, schema_editor: Any) -> None:
    apps.get_model("accounts", "Site").objects.create(name="Main site", code="main")


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [migrations.RunPython(add_default_site, migrations.RunPython.noop)]
