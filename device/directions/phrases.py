"""The English of directions. At each word the longest phrase wins, and among equals the first listed."""

from device.voice.names import SMALL, TENS

_SIDE = "(?:left|right)"
_HAND = f"(?P<value>{_SIDE})(?: ?hand)?(?: side| wall)?"
_HALL = "(?:corridors?|hall ?ways?|halls?|passage ?ways?|passages?|aisles?)"
_THIS_HALL = f"(?:(?:the|this|that)(?: same| main| long| short| little)? (?:{_HALL}|bit|stretch|way)|this one|that one)"
_BENDS = "(?:bends?|turns?|curves?|swings?|goes (?:a?round)|doglegs?|veers?)"
_LEADS = "(?:goes|going|branch(?:es|ing)|leading|comes|coming|opens|joins)"
_UNTIL = "(?:until|till|til|'til|when|where)"
_CANNOT = "(?:can't|cannot|can not|can)"
_NUMBER = f"(?:{'|'.join((*TENS, *SMALL[::-1], 'hundred', 'dozen'))})"

ORDINALS = {"first": 1, "next": 1, "nearest": 1, "following": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
ORDINALS |= {"sixth": 6, "seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10, "last": -1, "final": -1, "furthest": -1}
ORDINALS |= {"farthest": -1, "second to last": -2, "second last": -2, "next to last": -2, "penultimate": -2}
UNITS_M = {"metre": 1.0, "meter": 1.0, "m": 1.0, "yard": 0.914, "feet": 0.305, "foot": 0.305, "ft": 0.305}
UNITS_M |= {"step": 0.72, "pace": 0.75, "stride": 0.8}

TOO_FAR = (
    r"\b(?:(?<!not )too far|missed it|missed the|overshot|overshoot|(?:gone|walked) (?:right |straight )?past it)\b"
)

# (tag, value, pattern); a group called "value" overrides the value.
PHRASES = (
    ("break", "", ","),
    ("period", "", r"\."),
    ("then", "", "then|after that|from there|afterwards"),
    ("and", "", "and|or"),
    ("but", "", "but|instead|so"),
    ("junction", "", f"the {_HALL}(?= (?:on|off to|to) (?:the|your) {_SIDE})"),
    ("filler", "", "all ?right|that is (?:right|correct)|(?:the )?(?:right|correct) (?:way|direction|place|one|spot)"),
    ("filler", "", "(?:one|a|just a|wait a) (?:second|moment|minute)|first of all|at first|first off"),
    ("filler", "", f"(?:you )?{_CANNOT} miss (?:it|them)|(?:don't|do not) worry|no (?:problem|worries|turns|turning)"),
    ("filler", "", f"(?:(?:down|along|up|on|in|into|onto|of|through) )?{_THIS_HALL}|(?:down|along) a {_HALL}"),
    ("filler", "", f"a (?:long|short|straight|blank|bare) {_HALL}|(?:mind|watch) (?:the|your) (?:top |first )?step"),
    ("filler", "", "the (?:same|whole|other side of you)|to (?:go|be|get)"),
    ("filler", "", "not (?:that |very |too |much )?(?:far|long|further)|(?:on|from) here|let me (?:see|think)"),
    ("filler", "", "(?:left|right) or (?:left|right)|(?:the|this) (?:building|floor|time|rest|lot|thing|trick)"),
    ("filler", "", "(?:don't|do not) (?:go|walk|head|take|use|fall)(?: down| up| in| into)? (?:them|those|there|in)"),
    ("filler", "", "(?:at|by) that (?:junction|intersection|turning|corner)"),
    ("sorry", "", "sorry|i mean|i meant|no|rather|no wait|wait no|hang on|my mistake|make that|scratch that|actually"),
    ("not", "", "don't|do not|not|never|without|no need to"),
    ("floor", "", "upstairs|downstairs|(?:ground|top|next|first|second|third|fourth|fifth|\\w+th) (?:floor|level)"),
    ("floor", "", "(?:up|down) (?:one|a|two|three) (?:floors?|levels?|flights?)"),
    ("compass", "", "(?:north|south|east|west)(?:wards?|ern)?|o'clock"),
    ("climb", "", "(?:take|climb|ride|use|(?:go|walk|head) (?:up|down)) the (?:stairs|staircase|steps|lift|elevator)"),
    ("around", "", "(?:turn|spin|swing)(?:ing|ed)? (?:yourself |right |back |completely |all the way )?a?round"),
    ("around", "", "(?:turn|double) back|(?:u|you) turn|about (?:turn|face)|one (?:hundred (?:and )?)?eighty"),
    ("back", "", "behind you|(?:wrong|other|opposite) (?:way|direction)|(?:go|head|walk|come) back|way you came|back"),
    ("leave", "", "(?:out|outside)(?: of| through| from)?|leav(?:e|ing)|exit(?:ing)?"),
    ("corner turn", "", "(?:(?:turn|take) )?a?round the (?:corner|bend)|(?:turn|take) the (?:corner|bend)"),
    ("bend", "", f"(?:it|(?:the|this) {_HALL}) (?:will |only )?{_BENDS}(?: a?round| off| the corner| a corner)?"),
    ("follow round", "", f"follow(?:ing)? (?:it|that|{_THIS_HALL}|the (?:wall|bend|corner|turn)) a?round"),
    ("take that", "", "(?:take|turn (?:down|into|up|in)|(?:go|head) (?:down|up|into)) (?:that|it|there)(?: one)?"),
    ("follow round", "", f"follow(?:ing)? (?:it|{_THIS_HALL})(?= (?:to the )?{_SIDE})"),
    ("take that", "", "turn there"),
    ("turn away", "", "your back to (?:it|them)"),
    ("end", "dead", f"dead ?end(?: of {_THIS_HALL})?|(?:it|{_THIS_HALL}) dead ?ends"),
    ("end", "", f"(?:very |far |other |opposite )*(?:end|bottom|top)(?: of {_THIS_HALL})?(?: wall)?|(?:far )?wall"),
    ("end", "", f"(?:it|{_THIS_HALL}) (?:just )?(?:ends|stops|finishes|runs out|comes out|comes to an end)"),
    ("end", "", f"no more {_HALL}"),
    ("end", "", f"you run out(?: of (?:{_HALL}|floor|room))?|you (?:have|are forced) to (?:turn|stop)"),
    (
        "end",
        "",
        f"you {_CANNOT} (?:go|walk|carry on|keep going)(?: straight)?(?: on)?(?: any ?(?:further|farther|more))?",
    ),
    ("all the way", "", "(?:all the|the whole) way"),
    ("end", "", "you (?:can only|have to|must) (?:go|turn) (?:left or right|right or left)"),
    ("to the end", "", "as far as (?:you can|it goes|it will go|possible)(?: go)?|the (?:whole|full|entire) length"),
    ("junction", "tee", f"(?:t|tee|tea)(?: junction| intersection)?|fork|(?:it|{_THIS_HALL}) (?:splits|forks|tees)"),
    ("junction", "cross", "cross ?roads?|four way(?: junction| intersection| crossing)?"),
    ("junction", "corner", "corners?|bends?"),
    ("turn", "", "turning(?= (?:left|right))"),
    ("junction", "", "junctions?|intersections?|crossings?|turnings?|turn ?offs?|turns|openings?|branch|branches off"),
    ("junction", "", f"(?:side|cross|connecting|another|other) {_HALL}|{_HALL} (?:meet|cross|join)"),
    (
        "junction",
        "",
        f"(?:the )?{_HALL} (?:that |which )?{_LEADS}",
    ),
    ("junction", "", "(?:meets|joins) (?:the other|another) one"),
    ("hall", "", _HALL),
    ("stairs", "", "(?:(?:top|head|foot|bottom) of the )?(?:stairs?|stares|stair ?(?:case|well|way|head)|steps)"),
    ("lift", "", "lifts?|elevators?"),
    ("door", "open", "open (?:doors?|doorways?|one|room)|doors? that is open"),
    ("door", "shut", "(?:shut|closed) (?:doors?|ones?)"),
    ("door", "", "doors?|doorways?|rooms?|entrance"),
    ("one", "", "one"),
    ("next one", "", "one after (?:that|it)"),
    ("sides", "", f"(?P<value>{_SIDE})s"),
    ("twice", "", "twice"),
    ("ordinal", "", f"(?P<value>{'|'.join(sorted(ORDINALS, key=len, reverse=True))})"),
    ("number", "", f"(?P<value>{_NUMBER}(?:(?: |(?<=hundred) and ){_NUMBER})*|couple|few|both)"),
    ("aside", "", f"(?:on|at|from) (?:the|your) {_HAND}|(?:off )?to your {_HAND.replace('value', 'value2')}"),
    ("aside", "", f"(?P<value>{_SIDE}) ?(?:hand side|side)"),
    ("to side", "", f"(?:off )?to the {_HAND}"),
    ("side", "", f"(?P<value>{_SIDE})(?: ?hand)?"),
    ("ahead", "ahead", "in front of you|dead ahead|facing you|directly ahead"),
    ("soon", "", "immediate(?:ly)?|straight ?away|at once|just (?:up )?(?:here|there|ahead)"),
    ("turn", "or noun", "turn|hander"),
    ("turn", "", "turned|take|taking|make|hang|bear|veer|swing|hook"),
    (
        "pass",
        "",
        "pass(?:ed|es|ing)?|past|ignor(?:e|ing)|skip(?:ping)?|over|across|cross|through|miss|forget|(?:go|walk) by",
    ),
    ("pass it", "", "(?:pass|past|ignore|skip) (?:it|that|them|those)(?: one)?"),
    ("after", "", "after|beyond|(?:just|immediately|straight|shortly|directly) (?:past|after)"),
    ("after", "", "(?:further |along |on |down |up )from"),
    ("before", "", "before|short of|this side of"),
    ("near", "", "by|near|next (?:door )?to|beside|opposite|across from|with|level with|facing|alongside|between"),
    ("near", "", "across the (?:corridor|hall|hallway|way) from|just outside|close to"),
    ("away", "", "(?:away )?from|(?:with )?your back to"),
    ("towards", "", "towards?"),
    ("at", "", "at"),
    ("to", "", "to|as far as|reach(?:ed)?|hit|come to|get to|(?:head|make|aim) for"),
    ("until", "", _UNTIL),
    ("into", "", "into|in to"),
    ("see", "", "there is|there are|there will be|see|notice|you will have|you have got"),
    ("want", "", "for|want|wanted|need|find|you are (?:after|at)|looking for|to get to|to reach|that is|that will be"),
    ("it is", "", "(?:it|they|yours) (?:is|are|will be|should be)"),
    ("is", "", "is|are|will be|should be|would be"),
    (
        "stop",
        "",
        "stop|wait|stand|meet|you are there|that is (?:it|you|where)|there you (?:are|go)|arrived?|spot|place",
    ),
    ("go", "", "go(?:ing)?|walk(?:ing)?|keep|carry(?:ing)? on|continue|head|follow|stay|proceed|straight"),
    ("you are", "", "you are|you will be"),
    ("the", "", "the"),
    ("a", "", "a|an|your"),
    ("again", "", "again|another"),
)

# The doubt that a bare "right" is a turn, by the word after it: it may mean "exactly", "all the way" or "well".
PROBABLY, PERHAPS, HARDLY = -1.2, -0.4, 1.2
DOUBT_BEFORE = {
    **dict.fromkeys((",", ".", "at", "after", "before"), PROBABLY),
    **dict.fromkeys(("by", "past", "where", "here", "there", "into", "round", "around", "the", "go"), PERHAPS),
    **dict.fromkeys(("to", "down", "along", "up", "on", "in", "next", "opposite", "beside", "across", "near"), HARDLY),
    **dict.fromkeys(("through", "ahead", "behind", "over", "away", "outside"), HARDLY),
    **dict.fromkeys(("now", "so", "okay", "ok", "well", "you"), HARDLY),
}
# After "the" or before "is", these name no landmark.
HARMLESS = {
    *("way", "very", "far", "same", "other", "only", "long", "short", "little", "big", "main", "straight", "whole"),
    *("open", "best", "easiest", "quickest", "wrong", "correct", "one", "ones", "side", "middle", "direction"),
    *("route", "bit", "distance", "moment", "sort", "kind", "point", "floor", "building", "um", "uh", "er", "erm"),
    *("that", "this", "these", "those", "there", "here", "it", "they", "he", "she", "we", "you", "let", "what"),
    *("which", "who", "all", "nothing", "everything"),
}
NAME_ENDINGS = ("room", "office", "desk", "lab", "area")
