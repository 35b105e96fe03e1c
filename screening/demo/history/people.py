"""Made-up people. Names are drawn at random, and addresses and numbers lead nowhere."""

from datetime import date, timedelta
from functools import cache
from random import Random

from screening.demo.history.writer import Row
from screening.patients.keys import fold_identifier, fold_name

_GIVEN = {
    "F": "Ada Aisha Amara Ana Beatrice Carmen Chloë Deepa Edith Elena Fatima Grace Hana Imani Irene"
    " Joan Katarzyna Leila Lucía Margaret Mei Nadia Nora Olive Priya Rosa Ruth Siobhán Teresa Zoë",
    "M": "Abel Ahmed Alan Andrés Arjun Bernard Callum Chen Dafydd Emeka Frank George Hassan Idris"
    " Ivan José Kofi Leon Malik Martin Nikhil Omar Owen Patrick Piotr Ravi Samuel Tomás Yusuf",
}
_FAMILY = (
    "Abara Adeyemi Ahmed Álvarez Bailey Begum Bennett Brown Campbell Chaudhry Chen Clarke Costa"
    " Davies Desai Evans Fernández García Gill Hassan Hughes Iqbal Jones Kaur Khan Kowalski Lewis"
    " Mensah Morgan Murphy Nguyen Novak O'Brien Okafor Patel Rahman Rossi Sharma Silva Singh Smith"
    " Taylor Thomas Walker Williams Wong"
)
# Joined, these make thousands of rarer names, as a real register has.
_STARTS = (
    "Al Ash Bar Beck Black Brad Bram Brook Bur Cal Carl Chad Clay Cran Dal Dun East El Fair Farn"
    " Fen Gar Gold Green Had Hal Hart Hay Hol Kel King Kirk Lang Lin Mar Mid Mill Nor Oak Pem Rad"
    " Red Row Rush Sand Shel Stan Stock Thorn Tor Wad Wal West Whit Win Wood"
)
_MIDDLES = ("", "", "", "en", "ing", "er", "is", "le")
_ENDS = "bury by combe cott croft dale den field ford gate ham hurst ley low shaw ton well wick"
_ETHNICITIES = {"White": 62, "Asian": 17, "Black": 9, "Mixed": 4, "Other": 3, "": 5}
_LANGUAGES = {"English": 84, "Spanish": 5, "Urdu": 4, "Bengali": 4, "Polish": 3}
_DEPRIVATION = ("1 (most deprived)", "2", "3", "4", "5 (least deprived)")

_words = cache(str.split)
_key = cache(fold_name)


def weighted(random: Random, weights: dict[str, int]) -> str:
    return random.choices(list(weights), list(weights.values()))[0]


def place_name(random: Random) -> str:
    return random.choice(_words(_STARTS)) + random.choice(_words(_ENDS))


def identity(random: Random, number: int, sex: str) -> Row:
    """The columns that tell one person from another."""
    identifier, given = f"FICT-{number:06}", random.choice(_words(_GIVEN[sex]))
    family = random.choice(_words(_FAMILY))
    if random.random() < 0.7:
        parts = (_words(_STARTS), _MIDDLES, _words(_ENDS))
        family = "".join(random.choice(part) for part in parts)
    return {
        "identifier": identifier,
        "family_name": family,
        "given_name": given,
        "identifier_key": fold_identifier(identifier),
        "family_key": _key(family),
        "given_key": _key(given),
        "address": f"{random.randint(1, 180)} {place_name(random)} Road\nFictionville",
        "postcode": f"ZZ{random.randint(1, 99)} {random.randint(1, 9)}ZZ",
    }


def person(random: Random, number: int, today: date) -> Row:
    sex, age = random.choice("FMFMM"), random.triangular(18, 94, 68)
    return identity(random, number, sex) | {
        "sex": sex,
        "date_of_birth": today - timedelta(age * 365.25),
        "ethnicity": weighted(random, _ETHNICITIES),
        "language": weighted(random, _LANGUAGES),
        "deprivation": random.choice(_DEPRIVATION),
        "diabetes_type": "1" if random.random() < (0.5 if age < 35 else 0.05) else "2",
        "phone": f"07700 900{random.randrange(1000):03}",  # a range kept for fiction
        "access_needs": "Step-free access" if random.random() < 0.03 else "",
    }


def willingness(row: Row, today: date) -> float:
    """The chance of coming when offered: lower for the young and the deprived, as in life."""
    young = today - row["date_of_birth"] < timedelta(40 * 365)
    return 0.58 + 0.035 * _DEPRIVATION.index(row["deprivation"]) - 0.15 * young
