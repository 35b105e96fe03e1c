from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("followup", "0001_initial")]

    operations = [
        migrations.AddIndex(
            model_name="invitation",
            index=models.Index(
                condition=models.Q(("closed_on", None)),
                fields=["invited_on", "id"],
                name="invitation_waiting",
            ),
        ),
    ]
