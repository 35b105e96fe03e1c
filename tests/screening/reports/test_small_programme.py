"""Fifteen people go through the real services, and the first quarter is worked out on paper.

The quarter is 1 January to 31 March 2026, and six weeks after its end is 12 May. Times are local,
so the answers are the same in every zone; counting in UTC would get some of them wrong.

    Due      Offer sent     Photographed   Result sent    Then
A   1 Jan    1 Dec          5 Jan          26 Jan 23:30   (21 days)
B   31 Mar   20 Feb         12 May
C   31 Mar   20 Feb         13 May
D   31 Dec   1 Jan 00:30    10 Jan         1 Feb 00:30    (22 days) urgent, seen after 42 days
E   1 Apr    1 Apr 00:30
F   15 Feb
G   15 Feb                                                died on 1 Feb
H   15 Feb   4 Jan, 20 Jan                                no answer, so put off on 10 Feb
I   1 Mar                   20 Jan         21 Jan         ungradable
J   1 Feb                                                 put off until July on 10 Jan
K   20 Mar   10 Feb         31 Mar                        routine at 23:30, seen after 91 days
L   20 Mar   10 Feb         31 Mar         2 Apr          routine on 1 Apr at 00:30
M   10 Jan   1 Dec          12 Jan         13 Jan         urgent, seen after 43 days
N   10 Mar   never posted
O   2 Jan                   2 Jan, 2 Mar   3 Jan, 3 Mar   ungradable the second time
"""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
import time_machine

from screening.followup.letters.posting import hand_over
from screening.followup.models import Invitation, LetterKind
from screening.followup.pathway.referrals import advance
from screening.followup.recall.invitations import close_unanswered, invite
from screening.patients.models import Status
from screening.patients.register.status import set_next_due, set_status
from screening.patients.services import update_patient
from screening.reports import standards, tables
from screening.reports.measures import PROGRAMME
from tests.factories.intake import PatientFactory
from tests.factories.reports import catch_up, counted, figure, names_behind, select
from tests.factories.review import FIELDS, analysed_visit, grade_visit

# For each measure: who is counted, and who is not.
ON_PAPER = {
    "coverage": ("ABIKLMO", "CFHN"),
    "offer": ("ABCHIKLMO", "FN"),
    "uptake": ("BDKL", "CH"),
    "timely": ("AILMOO", "DK"),
    "urgent_seen": ("D", "M"),
    "routine_seen": ("K", ""),
    "ungradable": ("I", "ADKLMO"),
}
DUE = {"A": "01-01", "BC": "03-31", "D": "12-31", "E": "04-01", "FGH": "02-15", "I": "03-01"}
DUE |= {"J": "02-01", "KL": "03-20", "M": "01-10", "N": "03-10", "O": "01-02"}
DIARY = """
    12-01 10:00 AM invite post
    12-30 10:00 D invite
    01-01 00:30 D post
    01-02 10:00 O visit clear
    01-03 10:00 O tell
    01-04 10:00 H invite post
    01-05 10:00 A visit clear
    01-10 10:00 D visit urgent
    01-10 10:00 J put_off
    01-12 10:00 M visit urgent
    01-13 10:00 M tell
    01-20 10:00 H no_answer post
    01-20 10:00 I visit ungradable
    01-21 10:00 I tell
    01-26 23:30 A tell
    02-01 00:30 D tell
    02-01 10:00 G die
    02-01 10:00 N invite
    02-10 10:00 H no_answer
    02-10 10:00 KL invite post
    02-20 10:00 BC invite post
    02-21 10:00 D seen
    02-24 10:00 M seen
    03-02 10:00 O visit ungradable
    03-03 10:00 O tell
    03-31 10:00 E invite
    03-31 10:00 KL visit
    03-31 23:30 K routine
    04-01 00:30 E post
    04-01 00:30 L routine
    04-02 10:00 L tell
    05-12 10:00 B visit clear
    05-13 10:00 C visit clear
    06-30 10:00 K seen
"""


def day_of(text):
    return date.fromisoformat(f"{2025 if text >= '11' else 2026}-{text}")


def act(action, person, grader):
    person.refresh_from_db()
    grades = {"clear": 0, "ungradable": 0, "routine": 2, "urgent": 4}
    if action in grades:
        visit = person.visits.latest("date")
        grade_visit(visit, grader, grades[action], ungradable=action == "ungradable")
    elif action == "visit":
        analysed_visit(person, fields=FIELDS[::2])
    elif action == "invite":
        invite(person)
    elif action in ("post", "tell"):
        letters = person.letters.all().unsent()
        kinds = [LetterKind.INVITATION, LetterKind.SECOND_OFFER]
        hand_over(letters.get(kind__in=kinds if action == "post" else [LetterKind.RESULT]), by=None)
    elif action == "no_answer":
        close_unanswered(Invitation.objects.open().get(patient=person))
    elif action == "seen":
        for state in ("sent", "attended"):
            advance(None, person.referrals.get(), state)
    elif action == "put_off":
        set_next_due(person, date(2026, 7, 1), reason="Abroad")
    else:
        set_status(person, Status.DIED, reason="Told by their doctor")


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_the_figures_are_those_worked_out_on_paper(zone, settings, coordinator, ophthalmologist):
    settings.TIME_ZONE = zone

    def moment(day, time):
        local = datetime.fromisoformat(f"{day_of(day)} {time}").replace(tzinfo=ZoneInfo(zone))
        return local.timestamp()

    people = {}
    with time_machine.travel(moment("11-01", "10:00")) as clock:
        for names, due in DUE.items():
            for name in names:
                people[name] = PatientFactory(
                    given_name=name,
                    address="1 High Street",
                    clinic="Hill" if name < "I" else "Vale",
                    # I is 40 on the day they are due, and K is still 39.
                    date_of_birth={"I": date(1986, 3, 1), "K": date(1986, 3, 21)}.get(
                        name, date(1960, 1, 1)
                    ),
                )
                set_next_due(people[name], day_of(due), reason="Registered")
        for line in DIARY.strip().splitlines():
            day, time, names, *actions = line.split()
            clock.move_to(moment(day, time))
            for name in names:
                for action in actions:
                    act(action, people[name], ophthalmologist)
            catch_up()
        clock.move_to(moment("07-15", "10:00"))

        quarter = select(coordinator, "2026-Q1")
        for key, (met, unmet) in ON_PAPER.items():
            assert counted(key, quarter) == (len(met), len(met + unmet)), key
            assert names_behind(key, quarter, met=True) == met, key
            assert names_behind(key, quarter, met=False) == unmet, key

        def by(column):
            lines = tables.breakdown(quarter, PROGRAMME[:1], column).lines
            return {line.label: line.figures[0].basis for line in lines}

        assert by("clinic") == {"Hill": "2 of 5", "Vale": "5 of 6"}
        assert by("age") == {"25–39": "1 of 1", "40–54": "1 of 1", "55–69": "5 of 9"}
        assert [table.heading for table in tables.equity(quarter, PROGRAMME[:1])] == ["Age"]

        # Other periods have other ends: C is in time for the year, and O's March visit is a first.
        assert names_behind("coverage", select(coordinator, "2026-03"), met=True) == "BIKL"
        assert "C" in names_behind("coverage", select(coordinator, "2026"), met=True)
        assert names_behind("ungradable", select(coordinator, "2026-03"), met=True) == "O"
        assert names_behind("coverage", select(coordinator, "2025-Q4")) == "D"
        assert names_behind("routine_seen", select(coordinator, "2026-Q2")) == "L"
        # Nobody is due for routine screening at the slit lamp, as I is on 21 April.
        assert names_behind("coverage", select(coordinator, "2026-Q2")) == "E"

        # Later changes, to a record or to a standard, leave an earlier day's figures as they were.
        update_patient(coordinator, people["F"], clinic="Vale")
        standards.change(coordinator, "timely", least=90, weeks=4)
        catch_up()
        assert by("clinic") == {"Hill": "2 of 4", "Vale": "5 of 7"}
        now = figure("timely", select(coordinator, "2026-Q1"))
        assert (now.basis, now.verdict) == ("7 of 8", ("Below standard", "danger"))
        yesterday = select(coordinator, "2026-Q1", as_of=date(2026, 7, 14))
        assert counted("coverage", yesterday.within(clinic="Hill")) == (2, 5)
        assert figure("timely", yesterday).basis == "6 of 8"
        assert figure("timely", yesterday).verdict == ("Acceptable", "success")
        at_its_end = select(coordinator, "2026-Q1", as_of=date(2026, 3, 31))
        assert counted("coverage", at_its_end) == (6, 11)
        assert names_behind("coverage", at_its_end, met=True) == "AIKLMO"
        assert counted("routine_seen", at_its_end) == (0, 1)
        assert figure("uptake", at_its_end).verdict == ("Still open", "neutral")
