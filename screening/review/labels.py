"""The words people read for the protocol's codes."""

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from screening.protocols.findings import Disease, Sign, View
from screening.protocols.grades import Grade
from screening.protocols.outcomes import Action, Plan
from screening.protocols.rules import Scheme

SIGNS = {
    Sign.MICROANEURYSMS: _("Microaneurysms"),
    Sign.HAEMORRHAGES: _("Haemorrhages"),
    Sign.EXUDATES: _("Hard exudates"),
    Sign.COTTON_WOOL: _("Cotton wool spots"),
    Sign.VENOUS_LOOP: _("Venous loop"),
    Sign.BLOTS: _("8 or more blots"),
    Sign.HAEMORRHAGES_SOME_QUADRANTS: _("Over 20 haemorrhages, 1–3 quadrants"),
    Sign.BEADING_ONE: _("Beading, 1 quadrant"),
    Sign.MILD_IRMA: _("Mild IRMA"),
    Sign.HAEMORRHAGES_ALL_QUADRANTS: _("Over 20 haemorrhages, all quadrants"),
    Sign.BEADING_SEVERAL: _("Beading, 2 or more quadrants"),
    Sign.PROMINENT_IRMA: _("Prominent IRMA"),
    Sign.NEW_VESSELS_DISC: _("New vessels on the disc"),
    Sign.NEW_VESSELS_ELSEWHERE: _("New vessels elsewhere"),
    Sign.VITREOUS_HAEMORRHAGE: _("Preretinal or vitreous haemorrhage"),
    Sign.FIBROSIS: _("Fibrosis"),
    Sign.EXUDATE_NEAR_FOVEA: _("Exudate within 1 DD of the fovea"),
    Sign.MACULAR_EXUDATES: _("Group of exudates in the macula"),
    Sign.RED_LESION_NEAR_FOVEA: _("Red lesion within 1 DD of the fovea"),
    Sign.LASER: _("Laser scars"),
    Sign.STABLE_TREATED: _("Treated and stable since discharge"),
}
DISEASES = {
    Disease.DETACHMENT: _("Retinal detachment"),
    Disease.ARTERY_OCCLUSION: _("Artery occlusion"),
    Disease.DISC_SWELLING: _("Swollen disc"),
    Disease.WET_AMD: _("Wet macular degeneration"),
    Disease.VEIN_OCCLUSION: _("Vein occlusion"),
    Disease.SUSPECTED_TUMOUR: _("Suspected tumour"),
    Disease.SUSPECTED_GLAUCOMA: _("Suspected glaucoma"),
    Disease.DRY_AMD: _("Dry macular degeneration"),
    Disease.CATARACT: _("Cataract"),
    Disease.NAEVUS: _("Naevus"),
    Disease.OTHER: _("Other disease"),
}
VIEWS = {
    View.GRADABLE: _("Gradable"),
    View.UNGRADABLE: _("Ungradable"),
    View.NOT_PHOTOGRAPHED: _("Not photographed"),
    View.EXCUSED: _("Absent or no light perception"),
}
ACTIONS = {
    Action.SAME_DAY: _("Same-day referral"),
    Action.URGENT: _("Urgent referral"),
    Action.ROUTINE: _("Routine referral"),
    Action.SLIT_LAMP: _("Slit-lamp examination"),
    Action.SURVEILLANCE: _("Surveillance"),
    Action.RECALL: _("Recall"),
}
ACTION_CHOICES = [(action.value, label) for action, label in ACTIONS.items()]
TONES = {
    Action.SAME_DAY: "danger",
    Action.URGENT: "danger",
    Action.ROUTINE: "warning",
    Action.SLIT_LAMP: "info",
    Action.SURVEILLANCE: "info",
    Action.RECALL: "success",
}
VERDICT_TONES = {"normal": "success", "abnormal": "warning", "unknown": "info", "failed": "info"}
ICDR = (_("No retinopathy"), _("Mild"), _("Moderate"), _("Severe"), _("Proliferative"))


def describe_grade(grade: Grade, view: View, scheme: Scheme) -> str:
    if view in (View.NOT_PHOTOGRAPHED, View.EXCUSED):
        return str(VIEWS[view])
    if scheme is Scheme.NHS:
        return grade.nhs
    if grade.icdr is None:
        return str(VIEWS[View.UNGRADABLE])
    words = f"{ICDR[grade.icdr]} (ICDR {grade.icdr})"
    return gettext("%(grade)s, macular oedema") % {"grade": words} if grade.oedema else words


def describe_plan(plan: Plan) -> str:
    values = {"action": ACTIONS[plan.action], "months": plan.months, "days": plan.days}
    if plan.months:
        text = ngettext(
            "%(action)s in %(months)d month", "%(action)s in %(months)d months", plan.months
        )
    elif plan.days:
        text = ngettext(
            "%(action)s within %(days)d day", "%(action)s within %(days)d days", plan.days
        )
    else:
        text = "%(action)s"
    return text % values
