from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="slot",
            name="slot_queue",
        ),
        migrations.AddField(
            model_name="slot",
            name="rank",
            field=models.FloatField(default=0),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("closed_at", None)),
                fields=["priority", "rank", "queued_at", "id"],
                name="slot_queue",
            ),
        ),
    ]
