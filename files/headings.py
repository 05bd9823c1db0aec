"""What the words of a column's heading say about it."""

import re

# A heading has the first role of which it holds a word.
ROLES = {
    "time": "time timestamp date datetime year month day week wave t onset terminus zeit datum",
    "weight": "weight weights strength value count frequency freq w n tie ties gewicht poids",
    "note": "note notes comment comments remark remarks label description",
    "trait": "age gender sex class grade group email mail role department last surname total degree",
    "source": "source src from ego sender send origin tail nominator i u von wer quelle",
    "target": "target tgt dst dest destination to alter receiver receive recipient head nominee j v "
    "followee whom nach wen ziel cible vers destino",
    "friend": "friend friends choice choices nomination nominations partner contact contacts neighbour "
    "neighbours neighbor neighbors freund freunde ami amis amigo amigos",
    "person": "node vertex id name person actor agent user student pupil child member participant "
    "respondent character author follower colleague employee who schüler élève nom nombre",
}
ORDINALS = r"\d+|[a-h]|st|nd|rd|th|first|second|third|fourth|fifth|best|other"


def words(heading: str) -> list[str]:
    """The words and numbers of a heading, in lower case: "FromNodeId" and "from_node id" have the same."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def stem_of(heading: str) -> list[str]:
    """What "Friend 1" and "2nd friend" have in common."""
    return [word for word in words(heading) if not re.fullmatch(ORDINALS, word)]


def role_of(heading: str) -> str:
    found = set(words(heading))
    return next((role for role, known in ROLES.items() if not found.isdisjoint(known.split())), "")


def is_heading(cell: str) -> bool:
    """Whether `cell` is made only of words that head columns."""
    return bool(stem_of(cell)) and all(map(role_of, stem_of(cell)))
