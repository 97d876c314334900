"""What a sheet's column holds, judged by its name."""

import re
from collections.abc import Iterable
from pathlib import Path

from remir.errors import InputError, examples
from remir.formats.cells import simplify

# GDC, Xena, GEO and ArrayExpress wrap a field's name in that of its entity or channel.
_ENTITY = r"(?:cases|demographic|diagnoses|samples|follow_ups)"
_WRAPPING = re.compile(rf"^{_ENTITY}\.|\.{_ENTITY}$|[:.]ch1$|^(?:characteristics|factor ?value|comment) ?(?=\[)", re.I)
_ID = r"(?:id|no|nr|num|number|code|name|barcode|identifier|label)"
_UNIT = r"(?:(?:in)?(?:days?|weeks?|months?|years?|yrs?))"
_BATCH = r"(?:batch|plate|lane|site|cent(?:re|er))"
_STEP = (
    r"(?:seq(?:uencing)?|library|lib|(?:library|lib)?prep|(?:rna)?extraction|rna(?:seq)?|mirna|pcr|array|processing"
    r"|experiment(?:al)?|technical|run|flowcell|sample|study|clinical|collection|recruit(?:ment|ing)|tissuesource)"
)

# For each kind, patterns in order of preference.
KINDS = {
    "patient": [
        "patient",
        rf"(?:bcr)?patient{_ID}",
        rf"(?:submitted)?(?:subject|donor|individual|participant|volunteer|person){_ID}?",
        rf"(?:case)?submitterid|(?:case|pt|pat|subj|indiv){_ID}|p(?:t)?id|u?subjid|subj|mrn",
        rf"(?:animal|mouse|rat){_ID}?",
    ],
    "pair": ["pair", rf"(?:matched)?pair(?:ing)?{_ID}?"],
    "batch": ["batch", rf"{_STEP}?batch(?:{_ID}|\d)?", rf"{_STEP}?{_BATCH}(?:{_ID}|\d)?|tss"],
    "age": [
        "age",
        rf"(?:patient|donor|subject|host|diagnosis|baseline)?age(?:{_UNIT}|y)?",
        rf"age(?:at)?(?:index|(?:initialpathologic)?diagnosis|dx|baseline|surgery|sampling|(?:sample)?collection"
        rf"|enroll?ment|recruitment|inclusion|visit|biopsy){_UNIT}?",
        "age(?:group|class|category|range|band|bracket)",
    ],
    "sex": ["sex", r"(?:patient|donor|subject|host|biological|reported)?(?:sex|gender)(?:atbirth|mf|fm)?"],
    "purity": [
        "purity",
        r"(?:tumou?r|absolute|estimate|estimated|consensus)*purity(?:absolute|estimate|pct|percent)?|cpe",
    ],
    "stage": [
        "stage",
        r"(?:ajcc)?(?:patholog(?:ic|ical|y)|path|p)?(?:tumou?r|tnm)?stage",
        r"(?:ajcc)?(?:clinical|figo)stage",
    ],
    "group": [
        "group",
        r"(?:sample|treatment)group|condition|treatment|(?:sample|tissue)type|tissue|shortlettercode|definition",
        r"disease(?:state|status)|casecontrol|type|class|status",
    ],
}

# Overall survival comes first, as the endpoint that is meant when none is named.
_ENDPOINTS = {
    "os": "os|overallsurvival|overall",
    "dss": "dss|diseasespecific(?:survival)?",
    "pfs": "pfs|progressionfree(?:survival)?",
    "pfi": "pfi",
    "dfs": "dfs|diseasefree(?:survival)?",
    "dfi": "dfi",
    "rfs": "rfs|(?:relapse|recurrence)free(?:survival)?",
    "efs": "efs|eventfree(?:survival)?",
    "mfs": "d?mfs",
}
_TIMES = {
    "": rf"(?:(?:surv(?:ival)?|followup|fu|event)?time|timeto(?:event|death)|survival|followup){_UNIT}?"
    rf"|{_UNIT}(?:survival|(?:of)?followup|toevent)|daystodeath"
    rf"|{_UNIT}|duration|surv|tte",
    **{name: rf"(?:{words})(?:time)?{_UNIT}?|(?:time|{_UNIT})(?:{words})" for name, words in _ENDPOINTS.items()},
}
_EVENTS = {
    "": r"(?:death)?event(?:observed)?|(?:vital|survival|surv)?status|fustat|dead|death|died|deceased"
    r"|censor(?:ed|ing)?|cens",
    **{
        name: rf"(?:{words})(?:event|status|ind|censor(?:ed)?|cens)?|(?:event|status)(?:{words})"
        for name, words in _ENDPOINTS.items()
    },
}


def plain_name(column: str) -> str:
    """A column's name without case, punctuation or a portal's wrapping: `vital_status.demographic` is `vitalstatus`."""
    return simplify(_WRAPPING.sub("", column))


def columns_of(kind: str, columns: Iterable[str]) -> list[str]:
    """The columns whose names say that they are of one of the `KINDS`, the plainest first."""
    names = {column: plain_name(column) for column in columns}
    # Beside the mother's id, as in PLINK's files, PID is the father's.
    if "mid" in names.values():
        names = {column: name for column, name in names.items() if name != "pid"}
    matches = (column for pattern in KINDS[kind] for column, name in names.items() if re.fullmatch(pattern, name))
    return list(dict.fromkeys(matches))


def time_columns(columns: Iterable[str]) -> dict[str, str]:
    """The columns named like a time to an event, with their endpoint (`os`, `pfi`), or `""` if it is unsaid."""
    return _endpoints(list(columns), _TIMES)


def event_columns(columns: Iterable[str]) -> dict[str, str]:
    """As `time_columns`, for the columns that say whether the event came."""
    found = _endpoints(list(columns), _EVENTS)
    # A plain `event` is the surest. A plain `status` is the least so, as it may tell cases from controls.
    doubt = {"event": -1, "status": 1}
    return dict(sorted(found.items(), key=lambda item: doubt.get(plain_name(item[0]), 0)))


def _endpoints(columns: list[str], patterns: dict[str, str]) -> dict[str, str]:
    found = {
        column: endpoint
        for endpoint, pattern in patterns.items()
        for column in columns
        if re.fullmatch(pattern, plain_name(column))
    }
    # That column is empty for the living, so any other time is fuller.
    return dict(sorted(found.items(), key=lambda item: plain_name(item[0]) == "daystodeath"))


def find_column(name: str, columns: Iterable[str], path: Path, key: str) -> str:
    """The column that the config's `key` names, whatever its letter case and punctuation."""
    columns = list(columns)
    for form in (str, simplify, plain_name):
        found = [column for column in columns if form(column) == form(name)]
        if len(found) > 1:
            raise InputError(f"{path} has {len(found)} columns named {name!r}: {examples(found)}. Keep one.")
        if found:
            return found[0]
    raise InputError(f"{path} has no column {name!r}, which `{key}` names. Its columns are {examples(columns, 12)}.")
