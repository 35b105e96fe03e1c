"""Reports together with their observations: to answer a search, and to send."""

from collections.abc import Iterable, Mapping

from screening.integrations.fhir.codes import Json
from screening.integrations.fhir.resources import URI, Report, token
from screening.integrations.results import Result


def search_set(results: Iterable[Result], base: str, links: Mapping[str, str | None]) -> Json:
    def entry(resource: Json, mode: str) -> Json:
        url = f"{base}{resource['resourceType']}/{resource['id']}"
        return {"fullUrl": url, "resource": resource, "search": {"mode": mode}}

    entries = []
    for report in map(Report, results):
        entries.append(entry(report.diagnostic_report(), "match"))
        entries.extend(entry(observation, "include") for observation in report.observations())
    return {
        "resourceType": "Bundle",
        "type": "searchset",
        "link": [{"relation": relation, "url": url} for relation, url in links.items() if url],
        **({"entry": entries} if entries else {}),
    }


def transaction(result: Result) -> Json:
    """Conditional updates by identifier, so a repeat or an amendment replaces what is there."""

    def entry(resource: Json) -> Json:
        urn = resource["identifier"][0]["value"]
        url = f"{resource['resourceType']}?identifier={token(URI, urn)}"
        return {"fullUrl": urn, "resource": resource, "request": {"method": "PUT", "url": url}}

    report = Report(result, abroad=True)
    entries = map(entry, [*report.observations(), report.diagnostic_report()])
    return {"resourceType": "Bundle", "type": "transaction", "entry": list(entries)}
