import io
from datetime import date

import openpyxl
import pytest
from click.testing import CliRunner

from screening.cli import main
from screening.patients.models import Absence, Patient, RegisterImport
from screening.patients.register.importing import apply_plan
from screening.patients.register.sheet import OrderUnsettled
from screening.patients.register.status import set_status
from screening.tables.dates import Order
from screening.tables.reading import TableError
from tests.factories.intake import PatientFactory
from tests.factories.register import imported, in_days, last_event, planned

pytestmark = pytest.mark.django_db

HEADER = "Patient ID,Surname,First name,DOB"
CLEAN = f"{HEADER}\n007,Muñoz,José,03/04/1960\n008,O’Neill,Zoë,25/12/1971\n"
PEOPLE = [
    ("007", "Muñoz", "José", date(1960, 4, 3)),
    ("008", "O’Neill", "Zoë", date(1971, 12, 25)),
]


def register():
    fields = ("identifier", "family_name", "given_name", "date_of_birth")
    return list(Patient.objects.order_by("identifier").values_list(*fields))


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["A cover sheet"])
    sheet = book.create_sheet()
    for row in [["Diabetes register"], [], HEADER.split(",")]:
        sheet.append(row)
    for identifier, *rest in PEOPLE:
        sheet.append([int(identifier), *rest])
        sheet.cell(sheet.max_row, 1).number_format = "000"
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("Diabetes register, March\n\n" + CLEAN.replace("\n", "\n,,,\n") + "Total,2").encode(),
        CLEAN.replace("03/04", "04/03").replace("25/12", "12/25").encode(),
        CLEAN.replace("03/04/", "3 Apr ").replace("25/12/", "25 December ").encode(),
        workbook(),
    ],
    ids=["bom", "windows", "utf-16", "title", "month-first", "month-names", "xlsx"],
)
def test_files_as_clinics_save_them_give_the_same_people(content):
    imported(content)
    assert register() == PEOPLE


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ("Иванова", "Мария")),
        ("cp1250", ("Dvořák", "Jan")),
        ("cp1250", ("Kučera", "Tomáš")),
        ("cp1250", ("Wiśniewska", "Anna")),
        ("cp1250", ("Szőke", "Éva")),
        ("cp1254", ("Yılmaz", "Ömer")),
        ("cp1257", ("Kazlauskienė", "Ona")),
        ("cp1252", ("Þórðarson", "Jón")),
    ],
)
def test_a_code_page_in_doubt_is_read_only_once_it_is_named(encoding, names):
    content = f"{HEADER}\n1,{','.join(names)},1960-04-03".encode(encoding)
    with pytest.raises(TableError, match=r"looks garbled\. Name its encoding"):
        planned(content)
    imported(content, encoding=encoding)
    assert register()[0][1:3] == names


def test_an_order_that_the_column_cannot_settle_is_asked_for():
    content = f"{HEADER}\n1,Ray,Al,03/04/1960\n"
    with pytest.raises(OrderUnsettled, match="row 2"):
        planned(content)
    imported(content, order=Order.MONTH_FIRST)
    assert register()[0][3] == date(1960, 3, 4)


def test_importing_twice_changes_nothing():
    imported(CLEAN)
    before = list(Patient.objects.values())
    assert imported(CLEAN).counts["unchanged"] == 2
    assert list(Patient.objects.values()) == before


def test_a_refused_row_stops_the_whole_file_and_names_the_cause():
    content = CLEAN + "009,Ng,Li,31/02/1980\n007,Other,Person,1950-01-01\n"
    assert [(remark.row, remark.text) for remark in planned(content).refused] == [
        (4, "DOB: “31/02/1980” is not a date."),
        (5, "Row 2 has the same id and other details."),
    ]
    with pytest.raises(TableError):
        imported(content)
    assert register() == []


def test_an_interrupted_import_leaves_nothing(site):
    steps = apply_plan(planned(CLEAN), RegisterImport(site=site))
    assert next(steps) == 2
    steps.close()
    assert register() == []


def test_empty_cells_and_missing_people_are_left_alone():
    imported(f"{HEADER},Phone,Address\n1,Ray,Al,1960-04-03,0123,Old Road\n2,Ng,Li,1970-01-01,,")
    plan = imported(f"{HEADER},Phone,Address\n1,Ray,Al,1960-04-03,,New Road")
    assert (plan.kept_values, len(register())) == (1, 2)
    ray = Patient.objects.get(identifier="1")
    assert (ray.phone, ray.address) == ("0123", "New Road")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("007,Smith,Jane,1960-04-03", "someone else under this id"),
        ("7,Muñoz,José,1960-04-03", "leading zeros"),
        ("009,MuÃ±oz,Ana,1970-01-01", "looks garbled"),
        ("123.0,Ng,Li,1970-01-01", "saved as a number"),
        ("1.23457E+11,Ng,Li,1970-01-01", "rounded the id"),
    ],
)
def test_rows_that_would_corrupt_the_register_are_refused(row, cause):
    imported(CLEAN)
    assert cause in planned(f"{HEADER}\n{row}").refused[0].text


def test_a_list_records_a_death_but_never_undoes_one():
    content = HEADER + ",Status\n1,Ray,Al,1960-04-03,{}"
    for status in ("active", "deceased", "active"):
        plan = imported(content.format(status))
    assert Patient.objects.get().status == "died"
    assert "status stays" in plan.notes[0].text


def test_a_child_is_due_at_twelve_and_a_pregnancy_at_once():
    born = in_days(-3000)
    imported(
        f"{HEADER},Pregnant,Next due\n1,Ray,Al,{born},,\n2,Ng,Li,1995-01-01,yes,{in_days(200)}"
    )
    child, mother = Patient.objects.order_by("identifier")
    assert (child.age_on(child.due_on), mother.due_on) == (12, in_days(0))


def test_a_corrected_year_of_birth_brings_a_first_screen_back():
    imported(f"{HEADER}\n1,Ng,Li,{in_days(-700)}")
    assert Patient.objects.get().due_on > in_days(3000)
    imported(f"{HEADER}\n1,Ng,Li,1960-04-03")
    assert Patient.objects.get().due_on == in_days(0)


def test_consent_to_email_does_not_pass_to_another_address():
    def consent_after(cells):
        imported(f"{HEADER},Email,Email consent\n1,Ng,Li,1960-04-03,{cells}")
        return Patient.objects.get().email_consent

    assert consent_after("li@example.org,") is False
    assert consent_after("li@example.org,Yes") is True
    assert consent_after("Li@example.org,") is True
    assert consent_after("other@example.org,") is False


def test_another_sites_person_is_neither_changed_nor_shown(outsider):
    imported(CLEAN)
    plan = planned(CLEAN.replace("José", "Pepe"), user=outsider)
    assert {remark.text for remark in plan.refused} == {"This id is in use at another site."}


def test_reconciling_lists_the_absent_and_clears_them_on_return():
    imported(CLEAN, clinic="Riverside")
    set_status(PatientFactory(clinic="Riverside"), "died", reason="Told by the family")
    PatientFactory(clinic="Hilltop")
    imported(CLEAN.rsplit("008", 1)[0], clinic="Riverside", order=Order.DAY_FIRST)
    waiting = Absence.objects.filter(settled_on=None)
    assert [absence.patient.identifier for absence in waiting] == ["008"]
    imported(CLEAN, clinic="Riverside")
    assert not waiting.all()


def run(*arguments, **options):
    return CliRunner().invoke(main, arguments, **options)


@pytest.mark.django_db(transaction=True)
def test_the_commands_round_trip():
    content = f"{HEADER},Tel,Notes\n007,Muñoz,José,1960-04-03,+44 1632,x\n"
    assert "1 added" in run("import-register", "-", "--dry-run", input=content).stdout
    assert register() == []
    result = run("import-register", "-", "--column", "notes=access_needs", input=content)
    assert result.exit_code == 0, result.exception
    exported = run("export-register").stdout
    header, row = exported.splitlines()
    assert header.startswith("patient_id,family_name,given_name,date_of_birth,")
    assert row.startswith("007,Muñoz,José,1960-04-03,")
    Patient.objects.all().delete()
    assert "1 added" in run("import-register", "-", input=exported).stdout
    assert run("export-register").stdout == exported
    assert Patient.objects.values_list("phone", "access_needs").get() == ("+44 1632", "x")


@pytest.mark.django_db(transaction=True)
def test_the_command_fails_with_the_row_and_the_way_out():
    result = run("import-register", "-", input=CLEAN + "009,,Li,1980-01-01\n")
    assert result.exit_code == 1
    assert "Row 4, refused: Surname: it is empty." in result.stderr
    assert "--dates" in run("import-register", "-", input=f"{HEADER}\n1,A,B,03/04/1960").stderr
    assert register() == []


def test_the_page_imports_only_what_was_previewed(coordinator, outsider, client_for):
    client = client_for(coordinator)
    url = client.post("/patients/import/", {"file": io.BytesIO(CLEAN.encode())}).url
    assert client_for(outsider).post(url).status_code == 404
    apply = {"apply": "1", "fingerprint": planned(CLEAN).fingerprint}
    swapped = ["patient_id", "given_name", "family_name", "date_of_birth"]
    refusal = last_event(client.post(url, {**apply, "column": swapped}))
    assert "the preview has changed" in refusal["html"]
    assert register() == []
    assert last_event(client.post(url, apply))["url"] == url
    assert register() == PEOPLE
    assert not RegisterImport.objects.get().content
