"""What is said around a command or the name of a place, in the notation of patterns.py."""

from device.voice.patterns import Notation

_notation = Notation(
    take="take|guide|lead|bring|get|walk|direct|navigate|show|point|steer|escort|route|send",
    towards="to|(back to|over to|towards|up to|down to|as far as|into|along to|straight to)",
    wish="i want to|i need to|i'd like to|let's|can (we|i)|i (have|would love|have got) to|i've got to|i'm trying to"
    "|we (need|want) to|could (we|i)|help me [to]|shall we|i wanna|time to|i must",
    go="go|get|head|walk|navigate|return|be (taken|guided)|make (my|our) way",
    way="the [best|quickest|shortest] (way|route)|directions|a route|my way",
    ask="tell me|do you know|show me|any idea|i (need|want) to know",
)
_choice = _notation.choice

OPENERS = _choice(
    "[[please|okay|[hey|okay] handrail|now|um|uh|er|erm|right|so|actually|sorry|just|hey|oh|well|and|all right|hi|hello"
    "|excuse me|thanks|yes|yeah]] [[(can|could|would|will) you [please|just|possibly]|please|i (want|need) you to]]"
)
CLOSERS = _choice(
    "[[[now|for me|right now|from now on|then]]] [please|[thanks|thank you|handrail|if you can|would you]]"
)

# Whatever follows one of these is meant as a place, so one that the site lacks is answered as unknown.
ORDERS = _choice("take me to", "<take> (me|us) <towards>")
REQUESTS = _choice(
    ORDERS,
    "go to",
    "(navigate|go|head|walk|guide|return|get) <towards>",
    "<wish> <go> <towards>",
    "how (do|can|would) (i|we) (get to|get back to|find|reach|go to)|[<ask>] how to (get to|find|reach)",
    "[<ask>|give me|find [me]|get [me]|what's|i need|plan|start|which is|help me find|i'd like|i want|set|lead]"
    " (<way>|route|way) to",
    "which way (is|to|is it to|are|do i go (for|to))|(set [the|my|a] (destination|course)|change [the] destination) to",
    "start (navigation|guidance|guiding me|navigating) to|(can|could) i (get|have) directions to",
    "would you mind (taking|guiding|leading|walking) me to|(let's|i need to|i want to) head for",
)
WHERE = _choice("where's|where are|whereabouts is")  # a request too, when "the" follows
# These begin much everyday talk, so they count only before a place that exists, or words that plainly name one.
HINTS = _choice(
    WHERE,
    "[<wish>] (find|locate|reach|visit) [me]|show me|look for|search for|get me",
    "i need|i want|[i'm|we're] looking for|i'd like|i'm after|where (can|do|would|will) i find",
    "[back|off|on|over] to|destination|next stop|(i'm|we're) ((going|heading|headed|off) to|heading for)"
    "|(head|make) for",
    "is there|are there|<wish> use|(do you have|have you got)|<ask> where",
    "(i'm (due|expected|needed|wanted|meeting someone|supposed to be|meant to be)|i (need|have) to be) (in|at)",
    "((i have|i've got) (an appointment|a meeting|a class)|my (appointment|meeting|class) is) (in|at)",
)
ARTICLES = _choice("the|[[my|some|any]]")
NEAREST = _choice("nearest|closest|nearby|(nearest|closest) available")
AFTER_A_PLACE = _choice(
    "[[[from here|near (here|me)|nearby|instead|around here|close by|is|are|again|first|next|quickly|on this floor"
    "|anywhere [near|nearby]|is (nearest|closest)]]]"
)
# An order may come after other talk, but not straight after these: "don't take me to", "she'll take me to".
NO_ORDER = _choice(
    "don't|not|never|to|will|would|won't|didn't|can't|couldn't|might|should|they|he|she|she'll|he'll|they'll|that"
    "|always|usually|often|who|it|it'll|doesn't|used to|must|may|wouldn't"
)
# And a request may be followed by its reason, which starts with one of these.
REASONS = _choice("i'm|i (need|have|want)|i've|because|so i can|for (my|a|some|lunch)|it's")

# Every site is asked for these kinds of place. The first word of each is its name, unless the site prefers another.
KINDS = (
    (
        *("toilet", "toilets", "bathroom", "bathrooms", "restroom", "restrooms", "loo", "loos", "washroom"),
        *("washrooms", "lavatory", "wc", "w c", "rest room"),
    ),
    ("lift", "lifts", "elevator", "elevators"),
    ("stairs", "staircase", "stairway", "stairwell", "flight of stairs", "set of stairs"),
    ("exit", "exits", "way out"),
)
# Things that the cameras can look for, by their class.
THINGS = {
    "chair": ("chair", "seat", "empty chair", "empty seat", "free seat", "free chair"),
    "table": ("table", "desk"),
    "sofa": ("sofa", "couch", "settee"),
    "bed": ("bed",),
    "cabinet": ("cabinet", "cupboard"),
    "bin": ("bin", "rubbish bin", "trash can", "waste bin"),
    "door": ("door",),
}
FIND = _choice("[<wish>] (find|locate) [me]|look for|show me|i'm looking for")
SEAT = _choice("[find [me]|i need|is there] (somewhere|anywhere|a place) to sit [down]|where can i sit [down]")
NEEDS = {
    "exit": _choice(
        "((<take>|let) (me|us)|<wish> (get|go)|how (do|can) (i|we) get|which way is) (out [of (here|the building"
        "|this building|this place)]|outside)|(<wish>|how do i) (leave|exit) [the building|this building]"
    ),
    "toilet": _choice("i need (to pee|a wee|a pee)"),
}

# What people ask for and a site may lack, and the words that end such names.
PLACE_WORDS = """
    room office hall desk lab area entrance suite center department ward shop store unit wing bay floor building block
    archive atrium attic auditorium bakery balcony bank bar basement bedroom bookshop bookstore cafe cafeteria canteen
    cellar chapel checkout chemist cinema classroom clinic cloakroom closet corridor counter courtyard creche cupboard
    dentist door escalator foyer gallery garage garden gate gents gym hallway hospital kiosk kitchen laboratory ladies
    laundry library lobby lockers lounge machine machines museum nursery outpatients pantry park pharmacy platform
    playground point pool radiology reception restaurant roof sauna security shower showers station storeroom studio
    supermarket surgery terrace theater warehouse workshop
""".split()  # noqa: SIM905
# With one of these, what follows a request is talk: "go to the shops with your sister tomorrow".
NOT_IN_NAMES = frozenset(
    """
    i i'm i'll i've me we us you your he him his she her it it's they them their the a an this that these those there
    is are was were be been am do does did don't have has had will would can could should not no so if but or because
    when what where who why how to at on in with for from by about after before until as than then now please thanks
    today tomorrow tonight yesterday later soon early again sometime sometimes often always never every last next too
    monday tuesday wednesday thursday friday saturday sunday weekend week year morning afternoon evening sleep bed work
    """.split()  # noqa: SIM905
)
# Words that change no command's meaning: none denies, looks back, or speaks of someone else.
FILLERS = frozenset(
    """
    i i'm i'd i've me my we us our you your it it's that that's this the a some any is are am be do does can could would
    want need like to in of for with on at from please just now here there what what's how how's much tell give say use
    let's let get go going have got make bit little talk speak voice speech so really maybe know check rather prefer all
    things everything again exactly still about if possible okay thanks sorry instead distance distances directions
    instructions route guidance navigation guiding switch change set keep try measure when walk currently moment mind
    """.split()  # noqa: SIM905
)
