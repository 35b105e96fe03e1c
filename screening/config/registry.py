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
    "screening.service",
    "screening.administration",
    "screening.patients",
    "screening.imaging",
    "screening.processing",
    "screening.review",
    "screening.followup",
    "screening.reports",
    "screening.integrations",
    "screening.operations",
]

NAVIGATION: list[Link] = [
    Link(_("Today"), "followup:today", (UPLOADER,)),
    Link(_("Desk"), "followup:home", MANAGERS),
    Link(_("Recall"), "followup:due", MANAGERS),
    Link(_("Letters"), "followup:letters", MANAGERS),
    Link(_("Patients"), "patients:list", EVERYONE),
    Link(_("Upload"), "processing:batches", (UPLOADER, COORDINATOR)),
    Link(_("Held"), "processing:holds", (UPLOADER,)),
    Link(_("Review"), "review:queue", (GRADER, COORDINATOR)),
    Link(_("Referrals"), "pathway:referrals", (GRADER, COORDINATOR)),
    Link(_("Statistics"), "reports:programme", MANAGERS),
    Link(_("Statistics"), "reports:graders", (GRADER,)),
    Link(_("Admin"), "administration:home", (ADMIN,)),
    Link(
        _("Sites"),
        "accounts:sites",
        (ADMIN,),
        "settings",
        _("Where people are screened, and the address on their letters."),
    ),
    Link(
        _("Users"),
        "accounts:users",
        (ADMIN,),
        "settings",
        _("Who can sign in, in which role and at which sites."),
    ),
    Link(
        _("Cameras"),
        "imaging:cameras",
        MANAGERS,
        "settings",
        _("How each camera is recognised and its files are named."),
    ),
    Link(
        _("Protocol"),
        "review:protocol",
        (GRADER, *MANAGERS),
        "settings",
        _("The grading scale, who grades, intervals and deadlines."),
    ),
    Link(
        _("Recall and hospitals"),
        "followup:rules",
        MANAGERS,
        "settings",
        _("Where referrals go, and when people are invited."),
    ),
    Link(
        _("Autonomy"),
        "review:autonomy",
        MANAGERS,
        "settings",
        _("Whether the machine may clear normal visits, camera by camera."),
    ),
    Link(
        _("Models"),
        "operations:models",
        (ADMIN,),
        "settings",
        _("Install a model, try it in shadow, and switch."),
    ),
    Link(
        _("Connections"),
        "integrations:connections",
        MANAGERS,
        "settings",
        _("The watched folder, DICOM and the record system."),
    ),
    Link(
        _("Status"),
        "operations:status",
        (ADMIN,),
        "settings",
        _("Workers, queue, disk and backups."),
    ),
    Link(
        _("Audit log"),
        "audit:log",
        MANAGERS,
        "settings",
        _("Who looked at a record, and who changed it."),
    ),
    Link(
        _("Research export"),
        "integrations:research",
        MANAGERS,
        "settings",
        _("Graded photographs without names or dates."),
    ),
    Link(
        _("Retention"),
        "operations:retention",
        (ADMIN,),
        "settings",
        _("Erase records that are past their period."),
    ),
]

HOMES = {
    UPLOADER: "followup:today",
    GRADER: "review:queue",
    COORDINATOR: "followup:home",
    ADMIN: "administration:home",
}

# Called with a visit, inside the caller's transaction, whenever something about it changes.
VISIT_CHANGED = "screening.followup.pathway.reconcile.reconcile"

# Each is called with a person, inside the caller's transaction, when their entry changes.
PERSON_CHANGED = [
    "screening.followup.pathway.reconcile.patient_changed",
    "screening.followup.recall.people.follow_person",
    "screening.integrations.fhir.outbox.person_changed",
]

# (user, visit) -> whether the machine's result must stay hidden from that user.
MACHINE_RESULT_HIDDEN = "screening.review.blinding.machine_hidden"

# () -> the version of the grading protocol in force, which each machine result records.
PROTOCOL_VERSION = "screening.review.protocol.version"

# () -> how many fields of each eye the protocol requires.
FIELDS_PER_EYE = "screening.review.protocol.fields_per_eye"

# (name) -> (engine, model file or None); "" names the model in service.
LOCATE_MODEL = "screening.operations.engines.locating.locate"

# () -> the names of the candidate models that also analyse each new photograph.
SHADOW_MODELS = "screening.operations.engines.locating.shadow_models"

# (request, patient) -> HTML for the person's page: its main column, and its side column.
PATIENT_PANELS: list[str] = [
    # Top to bottom.
    "screening.processing.views.timeline.panel",
]
PATIENT_SIDE_PANELS: list[str] = [
    # Top to bottom.
    "screening.operations.views.people.panel",
]

# (request, visit) -> HTML for the visit's page, and a line for the visit in the timeline.
VISIT_PANELS: list[str] = [
    # Top to bottom.
    "screening.review.panels.grading_panel",
    "screening.followup.pathway.panels.next_steps_panel",
]
VISIT_SUMMARIES: list[str] = [
    # Left to right.
    "screening.review.panels.grading_summary",
]

# (request, user) -> HTML above the review queue.
QUEUE_NOTICES = ["screening.followup.pathway.panels.decisions_notice"]

# (request, user) -> HTML above the coordinator's overdue lists.
HOME_NOTICES: list[str] = [
    # Top to bottom.
    "screening.integrations.views.connections.notice",
]

# (request, user) -> HTML under "Needs you" on the admin's home.
ADMIN_NOTICES = ["screening.operations.views.status.notice"]

DUTIES: list[Duty] = [
    Duty("screening.processing.jobs.sweep", seconds=2),
    Duty("screening.processing.batches.background.advance", seconds=1, slow=True),
    Duty("screening.processing.batches.closing.forget_old", seconds=3600, slow=True),
    Duty("screening.audit.chain.seal", seconds=10, slow=True),
    Duty("screening.accounts.housekeeping.forget_ended_sessions", seconds=3600, slow=True),
    Duty("screening.config.scratch.forget_old", seconds=3600, slow=True),
    Duty("screening.service.broker.prune", seconds=600, slow=True),
    Duty("screening.service.heartbeats.forget_lapsed", seconds=3600, slow=True),
    Duty("screening.followup.letters.emailing.send_waiting", seconds=20, slow=True),
    Duty("screening.followup.recall.appointments.write_reminders", seconds=900, slow=True),
    Duty("screening.followup.failsafe.digest.send_digests", seconds=120, slow=True),
    Duty("screening.followup.failsafe.tally.count_lists", seconds=300, slow=True),
    Duty("screening.followup.failsafe.check.check_register", seconds=120, slow=True),
    Duty("screening.patients.register.duplicates.find_duplicates", seconds=86400, slow=True),
    Duty("screening.patients.register.importing.drop_abandoned_uploads", seconds=3600, slow=True),
    Duty("screening.integrations.turnaways.forget_old", seconds=3600, slow=True),
    Duty("screening.review.autonomy.watch", seconds=60),
    Duty("screening.operations.people.erasure.delete_files", seconds=15, slow=True),
    Duty("screening.reports.counting.catch_up", seconds=10, slow=True),
    Duty("screening.reports.counting.walk_register", seconds=15, slow=True),
]

# Called once when the whole service starts, before any work is taken up.
ON_START: list[str] = [
    "screening.processing.jobs.release_leases",
]

SERVICES: list[Service] = [
    # Each is off until its variable is set.
    Service("watch-folder", "SIGHTLINE_WATCH_FOLDER"),
    Service("receive-dicom", "SIGHTLINE_DICOM_PORT"),
    Service("send-results", "SIGHTLINE_FHIR_URL"),
]

SETUP_STEPS: list[Step] = [
    # In the order a new admin should take them.
    Step(
        _("Sites"),
        _("Name your site and give its address. Add others if their patients must be kept apart."),
        "accounts:sites",
    ),
    Step(
        _("Cameras"),
        _("Add each camera, so that its photographs are recognised and its accuracy measured."),
        "imaging:cameras",
    ),
    Step(
        _("Protocol"),
        _("Choose the grading scale, who grades, and the intervals and deadlines."),
        "review:protocol",
    ),
    Step(
        _("Hospital"),
        _("Say where referrals go. None can be printed until you do."),
        "followup:rules",
    ),
    Step(
        _("Users"),
        _("Add a photographer, an ophthalmologist and a coordinator, and give each their link."),
        "accounts:users",
    ),
]
