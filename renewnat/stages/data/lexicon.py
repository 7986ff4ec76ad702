"""The words of the generated corpus. After a slash comes a less usual English translation."""

from typing import NamedTuple


class Noun(NamedTuple):
    gender: str
    singular: str
    plural: str
    english: str  # plural in -s, unless IRREGULAR has it


class Verb(NamedTuple):
    objects: int
    infinitive: str
    third_person: str
    participle: str
    english: str
    particle: str = ""  # a separable prefix


def _nouns(table: str) -> list[Noun]:
    return [Noun(*row.split(maxsplit=3)) for row in table.split(",")]


AGENTS = _nouns(
    """m Hund Hunde dog, f Katze Katzen cat, n Pferd Pferde horse, m Mann Männer man,
    f Frau Frauen woman/lady, n Kind Kinder child/kid, n Mädchen Mädchen girl,
    m Lehrer Lehrer teacher, f Lehrerin Lehrerinnen teacher, m Arzt Ärzte doctor/physician,
    m Koch Köche cook/chef, f Malerin Malerinnen artist, m Freund Freunde friend,
    m Busfahrer Busfahrer bus driver, f Polizistin Polizistinnen police officer"""
)
THINGS = _nouns(
    """m Ball Bälle ball, n Buch Bücher book, m Apfel Äpfel apple, f Tasche Taschen bag,
    n Fahrrad Fahrräder bicycle/bike, m Brief Briefe letter, n Bild Bilder picture/image,
    m Schirm Schirme umbrella, f Flasche Flaschen bottle, m Hut Hüte hat, f Blume Blumen flower,
    n Geschenk Geschenke gift/present, f Kaffeetasse Kaffeetassen coffee cup,
    m Tennisschläger Tennisschläger tennis racket, f Zeitung Zeitungen newspaper"""
)
IRREGULAR = {"man": "men", "woman": "women", "child": "children", "lady": "ladies"}

ADJECTIVES = {
    "klein": "small/little",
    "groß": "big/large",
    "alt": "old",
    "neu": "new",
    "schön": "beautiful/pretty",
    "schwarz": "black",
    "weiß": "white",
    "seltsam": "strange/odd",
    "berühmt": "famous",
    "wichtig": "important",
}

# English forms: infinitive, third person, past, -ing.
VERBS = [
    Verb(0, "rennen", "rennt", "gerannt", "run runs ran running"),
    Verb(0, "schlafen", "schläft", "geschlafen", "sleep sleeps slept sleeping"),
    Verb(0, "lachen", "lacht", "gelacht", "laugh laughs laughed laughing"),
    Verb(0, "warten", "wartet", "gewartet", "wait waits waited waiting"),
    Verb(0, "spielen", "spielt", "gespielt", "play plays played playing"),
    Verb(0, "kommen", "kommt", "gekommen", "arrive arrives arrived arriving", "an"),
    Verb(1, "finden", "findet", "gefunden", "find finds found finding"),
    Verb(1, "tragen", "trägt", "getragen", "carry carries carried carrying"),
    Verb(1, "kaufen", "kauft", "gekauft", "buy buys bought buying"),
    Verb(1, "malen", "malt", "gemalt", "paint paints painted painting"),
    Verb(1, "holen", "holt", "geholt", "fetch fetches fetched fetching/get gets got getting"),
    Verb(1, "wählen", "wählt", "gewählt", "choose chooses chose choosing", "aus"),
    Verb(1, "fassen", "fasst", "gefasst", "touch touches touched touching", "an"),
    Verb(2, "geben", "gibt", "gegeben", "give gives gave giving"),
    Verb(2, "zeigen", "zeigt", "gezeigt", "show shows showed showing"),
    Verb(2, "schicken", "schickt", "geschickt", "send sends sent sending"),
]
PERFECT_WITH_SEIN = {"rennen", "kommen"}

PLACES = {
    "im Park": "in the park",
    "im Garten": "in the garden/in the yard",
    "am Strand": "on the beach/at the beach",
    "auf der Straße": "in the street/on the street",
    "am Bahnhof": "at the station/at the train station",
    "zu Hause": "at home",
    "draußen": "outside/outdoors",
}
TIMES = {
    "heute": "today",
    "am Montag": "on Monday",
    "morgens": "in the morning",
    "abends": "in the evening",
    "nach dem Essen": "after the meal/after eating",
}
CONJUNCTIONS = {"weil": "because/since", "obwohl": "although/even though", "während": "while"}

# By case, for masculine, feminine, neuter and plural.
GENDERS = "mfnp"
DEFINITE = {
    "nominative": "der die das die",
    "accusative": "den die das die",
    "dative": "dem der dem den",
}
INDEFINITE = {
    "nominative": "ein eine ein -",
    "accusative": "einen eine ein -",
    "dative": "einem einer einem -",
}
ENDING_AFTER_DEFINITE = {
    "nominative": "e e e en",
    "accusative": "en e e en",
    "dative": "en en en en",
}
ENDING_AFTER_INDEFINITE = {
    "nominative": "er e es e",
    "accusative": "en e es e",
    "dative": "en en en en",
}
