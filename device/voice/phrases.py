"""Everything that the wearer can say. `(a|b)` is a choice, and `(a|)` may be left out.

A sentence is an opener, then a command or a request and a place, then a closer. To add an intent, add it to COMMANDS.
"""

COMMANDS = {
    "stop": (
        "stop",
        "cancel",
        "(stop|cancel) (that|it|guiding|guiding me|guidance|navigation|navigating|the route)",
        "end (guidance|navigation|the route)",
    ),
    "repeat": (
        "repeat",
        "repeat (that|it|that again|the last instruction)",
        "say (that|it|) again",
        "(what did you say|what was that|come again|pardon|one more time)",
    ),
    "where": (
        "where am i",
        "(where are we|where is this|what room is this)",
        "tell me where (i am|we are)",
        "(what is|what's|tell me) my (location|position)",
    ),
    "battery": (
        "battery",
        "battery (level|status)",
        "how much battery (is left|do i have|)",
        "(how is|how's|check) the battery",
    ),
}

# Whatever follows one of these is meant as a place, so one that the site lacks is answered as unknown.
REQUESTS = (
    "take me to",
    "go to",
    "(guide|lead|bring|get|walk|direct|navigate) me to",
    "(navigate|head|walk|directions|route|take us) to",
    "(i want|i need|i'd like|i would like|i have) to (go|get) to",
    "(let's go|can we go|how do i get|how can i get|help me get) to",
    "(show me|find|tell me|what's|what is|) the way to",
    "(take me|go) back to",
    "which way (is|to)",
    "(where is|where's|where are) the",
    "(where is|where's) room",
)
# These begin much everyday talk too, so they count only before a place that exists.
HINTS = (
    "",
    "(where is|where's|where are|where can i find)",
    "(find|find me|help me find|i need to find|show me)",
    "(i need|i want|i'm looking for|i am looking for|to)",
)
ARTICLES = ("(the|)",)
OPENERS = ("", "(please|handrail|okay|now|um|uh)", "(can|could|would|will) you (please|)")
CLOSERS = ("", "please", "(now|right now|now please|thanks|thank you)")

# What people ask for and a site may lack. The recogniser is as ready for these as for the places that exist.
COMMON_PLACES = """
    archive atrium attic auditorium balcony bank bar basement bathroom bedroom bookshop cafe cafeteria canteen cellar
    chapel checkout chemist cinema classroom clinic cloakroom closet corridor counter courtyard dentist desk doctor door
    elevator entrance escalator exit foyer gallery garage garden gate gents gym hall hallway hospital kiosk kitchen lab
    laboratory ladies laundry lavatory library lift lobby lockers loo lounge museum nursery office pantry pharmacy
    platform pool reception restaurant restroom roof sauna shop shower staircase stairs stairwell station store
    storeroom studio supermarket terrace theatre toilet toilets ward warehouse washroom workshop
""".split()  # noqa: SIM905
# Words that end the names of many places.
KINDS = ("room", "office", "hall", "desk", "lab", "area")
